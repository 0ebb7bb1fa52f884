import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, BrowserType, Page } from "playwright-core";
import { formatDuration, lazy } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { startProxy } from "../../host/net/guard-proxy.js";
import { memoryLimitOf, memoryUsedBy } from "../../host/processes/memory.js";
import { tether } from "../../host/processes/reaper.js";
import { briefly } from "./briefly.js";
import { type Downloads, watchDownloads } from "./downloads.js";
import { type Appearance, launch } from "./launch.js";
import { enlist, type LiveBrowser, makeScratch } from "./live.js";
import { type BrowserPolicy, createPolicy } from "./policy.js";
import { readCookies, saveCookies } from "./profiles.js";
import { type Tabs, watchTabs } from "./tabs.js";

/** Measuring memory costs much more on macOS. */
const WATCH_MS = process.platform === "linux" ? 500 : 5000;
/** Time for Chromium to write its storage. */
const CLOSE_MS = 10_000;

export interface BrowserOptions extends Appearance, Pick<LiveBrowser, "name" | "tool_count"> {
  /** The profile's folder. Without one, nothing is kept. */
  profile?: string;
}

/** One running browser. */
export interface BrowserSession {
  host: Host;
  policy: BrowserPolicy;
  tabs: Tabs;
  downloads: Downloads;
  /** Those that were typed into it, which no output may show. */
  passwords: Set<string>;
  isEnded: boolean;
  /** Marks the start and the end of a piece of work. */
  begin(): void;
  rest(): Promise<void>;
  /** With a cause, the next result tells of it. */
  end(cause?: string): Promise<void>;
}

export async function openSession(
  host: Host,
  chromium: BrowserType,
  wanted: BrowserOptions,
  note: (text: string) => void,
): Promise<BrowserSession> {
  const { settings } = host;
  const { session_ttl, max_pages, memory_limit } = settings.browser;
  const { name, tool_count, profile } = wanted;
  const listing = enlist(settings, { name, tool_count }, profile);
  const scratch = makeScratch(settings);
  const arrivals = join(scratch, "downloads");
  const policy = createPolicy(host, () => context?.pages().map((page) => page.url()) ?? []);
  const proxy = await startProxy({ admit: policy.admit, env: settings.env, report: note, hangsUp: true });
  const processes = tether();
  const released = new AbortController();

  async function release(): Promise<void> {
    proxy.close();
    await processes.end();
    released.abort();
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
    listing.remove();
  }

  let context: BrowserContext;
  try {
    const cookies = profile ? readCookies(profile) : [];
    if (profile) await saveCookies(profile, cookies);
    const data = join(profile ?? scratch, "chromium");
    context = await launch(host, {
      ...wanted,
      chromium,
      proxy: proxy.url,
      data,
      arrivals,
      scratch,
      mark: processes.env,
      released: released.signal,
    });
    // One by one, so that a cookie which Chromium will not take back loses only itself.
    await Promise.allSettled(cookies.map((cookie) => context.addCookies([cookie])));
  } catch (error) {
    await release();
    throw error;
  }

  const state: Pick<LiveBrowser, "status" | "pages"> = { status: "busy", pages: [] };
  const isOverLimit = memoryGauge(context, host);
  let restingSince = Date.now();

  async function save(): Promise<void> {
    if (profile) await saveCookies(profile, await context.cookies());
  }

  const shutDown = lazy(async () => {
    session.isEnded = true;
    await briefly(save());
    await briefly(context.browser()?.close(), CLOSE_MS);
    await release();
  });

  async function watch(): Promise<void> {
    listing.update(state);
    session.downloads.enforceLimit();
    const isUnused = state.status === "idle" && session.downloads.pending.size === 0;
    if (isUnused && session_ttl > 0 && Date.now() - restingSince > session_ttl)
      return session.end(`it was unused for ${formatDuration(session_ttl)}`);
    if (await isOverLimit()) await session.end(`it used more than [browser] memory_limit, ${memory_limit}`);
  }

  async function keepWatch(): Promise<void> {
    for (; !session.isEnded; await sleep(WATCH_MS, undefined, { ref: false })) await briefly(watch());
  }

  const session: BrowserSession = {
    host,
    policy,
    tabs: watchTabs(context, max_pages, note),
    downloads: watchDownloads(context, { arrivals, env: settings.env }, note),
    passwords: new Set(),
    isEnded: false,
    begin() {
      state.status = "busy";
    },
    async rest() {
      await briefly(save());
      state.pages = await Promise.all(session.tabs.all().map((page) => describePage(session, page)));
      state.status = "idle";
      restingSince = Date.now();
      if (!session.isEnded) listing.update(state);
    },
    end(cause) {
      if (cause && !session.isEnded) note(`The browser was closed, with its pages, because ${cause}.`);
      return shutDown();
    },
  };
  context.on("close", () => session.end("it crashed or was killed").catch(() => {}));
  void keepWatch();
  return session;
}

/** Masks typed passwords and known secrets. It comes before any cut, since half a secret would go unrecognised. */
export function mask({ host, passwords }: BrowserSession, text: string): string {
  const spellings = [...passwords].flatMap((password) => [password, encodeURIComponent(password)]);
  return spellings.reduce((rest, each) => rest.replaceAll(each, "[redacted:PASSWORD]"), host.secrets.redact(text));
}

export async function describePage(session: BrowserSession, page: Page): Promise<LiveBrowser["pages"][number]> {
  return { url: mask(session, page.url()), title: mask(session, (await briefly(page.title())) ?? "") };
}

/** A container's engine keeps its limit, and a browser that we did not start is not ours to end. */
function memoryGauge(context: BrowserContext, { settings: { browser } }: Host): () => Promise<boolean> {
  const limit = browser.image || browser.cdp_url ? 0 : memoryLimitOf(browser);
  const devTools = lazy(async () => context.browser()?.newBrowserCDPSession());
  return async () => {
    const found = limit > 0 && (await (await devTools())?.send("SystemInfo.getProcessInfo"));
    return found ? (await memoryUsedBy(found.processInfo.map(({ id }) => id))) > limit : false;
  };
}
