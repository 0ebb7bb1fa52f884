// The browsers of one host: the agent's, and those of workflows. Nothing heavy loads until one is used.

import { once } from "node:events";
import { type Call, cleanOutput, createQueue, messageOf, type Queue, summarise, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { briefly } from "./briefly.js";
import type { BrowserOptions, BrowserSession } from "./session.js";

const MAX_NOTES = 10;
const MAX_BROWSERS = 6;

/** `notes` tell what happened besides: blocked requests, dialogs, pop-ups and downloads. */
export interface BrowserOutcome<Value> {
  value: Value;
  notes: string[];
}

export interface Browsers {
  /** Starts the browser of this key if need be. Work on one browser takes turns. */
  use<Value>(
    key: string,
    wanted: BrowserOptions,
    call: Call,
    work: (session: BrowserSession) => Promise<Value>,
  ): Promise<BrowserOutcome<Value>>;
  isOpen(key: string): boolean;
  /** The names of the files that are still arriving. */
  downloading(key: string): string[];
  /** With no key, all of them. */
  close(key?: string): Promise<void>;
}

interface Slot {
  session?: BrowserSession;
  notes: Set<string>;
  queue: Queue;
}

export function createBrowsers(host: Host): Browsers {
  const slots = new Map<string, Slot>();
  let starting = 0;
  const isOpen = (key: string): boolean => slots.get(key)?.session?.isEnded === false;

  async function sessionOf(slot: Slot, wanted: BrowserOptions, call: Call): Promise<BrowserSession> {
    if (slot.session?.isEnded === false) return slot.session;
    await slot.session?.end();
    const [{ loadPlaywright }, { openSession }] = await Promise.all([
      import("./playwright.js"),
      import("./session.js"),
    ]);
    const chromium = await loadPlaywright(host.settings, call);
    if ([...slots.keys()].filter(isOpen).length + starting >= MAX_BROWSERS)
      throw new ToolError(
        `The limit is ${MAX_BROWSERS} open browsers. Reuse a sessionId, or wait for session_ttl to end one.`,
      );
    starting++;
    const note = (text: string): void => {
      // Requests that fail come in floods, and must not crowd out the rest.
      const isOfRequest = /^Blocked|could not be reached/.test(text);
      if (slot.notes.size < (isOfRequest ? MAX_NOTES / 2 : MAX_NOTES)) slot.notes.add(text);
    };
    slot.session = await openSession(host, chromium, wanted, note).finally(() => starting--);
    return slot.session;
  }

  return {
    isOpen,
    downloading: (key) =>
      [...(slots.get(key)?.session?.downloads.pending ?? [])].map((each) => each.suggestedFilename()),
    use(key, wanted, call, work) {
      const slot = slots.get(key) ?? { notes: new Set(), queue: createQueue() };
      slots.set(key, slot);
      return slot.queue(async () => {
        call.signal.throwIfAborted();
        return perform(await sessionOf(slot, wanted, call), slot.notes, call.signal, work);
      });
    },
    async close(only) {
      const chosen = [...slots].filter(([key]) => key === (only ?? key));
      const ends = chosen.map(async ([, slot]) => {
        await slot.session?.end();
        // One may have been starting.
        await slot.queue(() => slot.session?.end());
      });
      await Promise.all(ends);
    },
  };
}

async function perform<Value>(
  session: BrowserSession,
  notes: Set<string>,
  signal: AbortSignal,
  work: (session: BrowserSession) => Promise<Value>,
): Promise<BrowserOutcome<Value>> {
  const { mask } = await import("./session.js");
  function takeNotes(): string[] {
    const taken = [...notes].map((note) => mask(session, note));
    notes.clear();
    return taken;
  }
  signal.throwIfAborted();
  session.begin();
  const working = work(session);
  const done = new AbortController();
  // A page in an endless loop never answers, and heeds no signal.
  once(signal, "abort", done).then(
    async () => (await briefly(Promise.allSettled([working]))) ?? session.end("a page hung").catch(() => {}),
    () => {},
  );
  try {
    const value = await working.finally(() => session.rest());
    for (const each of session.downloads.pending) notes.add(`${each.suggestedFilename()} is still downloading.`);
    return { value, notes: takeNotes() };
  } catch (error) {
    if (signal.aborted || (error as Error).name === "TimeoutError") await session.tabs.closeHung();
    signal.throwIfAborted();
    const message = error instanceof ToolError ? error.message : shorten(mask(session, messageOf(error)));
    throw new ToolError([mask(session, message), ...takeNotes()].join("\n"));
  } finally {
    done.abort();
  }
}

/** Playwright's errors carry a long log, of which one line may tell what was in the way. */
function shorten(message: string): string {
  if (message.includes("Target page, context or browser has been closed")) return "The page closed during the call.";
  const [first = "", ...log] = cleanOutput(message).split("\n");
  const obstacle = log.findLast((line) => /intercepts pointer|element is not|did not find/.test(line));
  return summarise([first.replace(/^\w+\.\w+: (Error: )?/, ""), obstacle].join(" "), 400);
}
