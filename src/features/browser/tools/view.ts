import { type Call, headOf, summarise, ToolError } from "../../../core/index.js";
import { settled } from "../actions.js";
import { locate } from "../locate.js";
import { type BrowserSession, describePage, mask } from "../session.js";
import { snapshot } from "../snapshot.js";
import type { View } from "./shared.js";

const PAGE_BYTES = 8000;
const ACTION_MS = 10_000;
const LOAD_MS = 5000;
const NAVIGATION_MS = 30_000;
/** Longer than any of the waits in a call, so only a page that answers nothing gets here. */
const HUNG_MS = 60_000;

export async function withView<Value>(
  session: BrowserSession,
  call: Call,
  work: (view: View) => Promise<Value>,
): Promise<Value> {
  const page = await session.tabs.current();
  page.context().setDefaultTimeout(ACTION_MS);
  page.context().setDefaultNavigationTimeout(NAVIGATION_MS);

  function pageOf(whole: string, from = 0, tool: string): string {
    const text = mask(session, whole);
    if (from > 0 && from >= text.length)
      throw new ToolError(`There are only ${text.length} characters. Use a smaller start_index.`);
    // The other half of the room is for the notes and the lines around the text.
    const part = headOf(text.slice(from), Math.min(PAGE_BYTES, Math.floor(call.pageBytes / 2)));
    if (from + part.length === text.length) return part;
    const lines = part.slice(0, part.lastIndexOf("\n") + 1) || part;
    const next = from + lines.length;
    return `${lines.trimEnd()}\n[${text.length} characters in all. Continue with ${tool}, start_index=${next}.]`;
  }

  async function show(from?: number): Promise<string> {
    const current = await session.tabs.current();
    // A page that is slow to load is shown as far as it has come.
    await current.waitForLoadState("domcontentloaded", { timeout: LOAD_MS }).catch(() => {});
    if (current.url() === "about:blank" && session.tabs.all().length === 1) return "No page is open.";
    const { title, url } = await describePage(session, current);
    const heading = `${summarise(title, 200)} <${summarise(url, 300)}>`.trim();
    return `${heading}\n${pageOf(await snapshot(current), from, "browser_snapshot")}`;
  }

  function find(target: string, options?: { mayBeHidden: boolean }): ReturnType<View["find"]> {
    if (page.url() === "about:blank") throw new ToolError("No page is open. Call browser_navigate first.");
    return locate(page, target, options);
  }

  const timer = setTimeout(() => session.end("a page hung").catch(() => {}), HUNG_MS);
  const view: View = { session, page, call, find, show, pageOf, settled: (act) => settled(session, act) };
  return work(view).finally(() => clearTimeout(timer));
}
