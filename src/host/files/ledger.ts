import { createHash } from "node:crypto";
import { createQueue } from "../../core/index.js";
import type { Store } from "../store/store.js";

/** The first and the last of a run of lines, from 1. */
export type LineRange = [first: number, last: number];

/** What each session last saw of each file. It compares content, so `touch` or a checkout of the same bytes is no change. */
export interface Ledger {
  /** Adds the numbered lines of a page to what was seen of these bytes. It is stored once the round has gone on. */
  noteRead(session: string, path: string, bytes: Buffer, page: string): void;
  noteWritten(session: string, path: string, bytes: Buffer, seen: LineRange[]): Promise<void>;
  /** The lines that were seen, if it was of these bytes. */
  check(session: string, path: string, bytes: Buffer): Promise<LineRange[] | "unread" | "changed">;
  /** Stores what has been noted. */
  flush(): Promise<void>;
}

/** As it is stored. A bare hash means that every line was seen. */
type Entry = string | { hash: string; seen: LineRange[] };

export const EVERY_LINE: LineRange[] = [[1, Number.MAX_SAFE_INTEGER]];

export function createLedger(store: Store): Ledger {
  const entries = store.records<Entry>("ledger");
  // A full or read-only home must not fail a read, or a write that has been made.
  const unstored = new Map<string, Entry>();
  const reads: Parameters<Ledger["noteRead"]>[] = [];
  const inTurn = createQueue();

  async function put(session: string, path: string, entry: Entry): Promise<void> {
    unstored.delete(`${session}\0${path}`);
    await entries.set(session, path, entry).catch(() => unstored.set(`${session}\0${path}`, entry));
  }

  async function seenOf(session: string, path: string, hash: string): ReturnType<Ledger["check"]> {
    const entry = unstored.get(`${session}\0${path}`) ?? (await entries.get(session, path));
    if (entry === undefined) return "unread";
    const known = typeof entry === "string" ? { hash: entry, seen: EVERY_LINE } : entry;
    return known.hash === hash ? known.seen : "changed";
  }

  const flush = (): Promise<void> =>
    inTurn(async () => {
      for (const [session, path, bytes, page] of reads.splice(0)) {
        const hash = hashOf(bytes);
        const earlier = await seenOf(session, path, hash).catch(() => "unread");
        const seen = joinRanges([...(typeof earlier === "string" ? [] : earlier), ...linesShownIn(page)]);
        await put(session, path, { hash, seen });
      }
    });

  return {
    noteRead(...read) {
      if (reads.push(read) === 1) setImmediate(flush);
    },
    noteWritten: (session, path, bytes, seen) => flush().then(() => put(session, path, { hash: hashOf(bytes), seen })),
    check: (session, path, bytes) => flush().then(() => seenOf(session, path, hashOf(bytes))),
    flush,
  };
}

function hashOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("base64");
}

function linesShownIn(page: string): LineRange[] {
  const whole = page.split("\n").filter((line) => /^\d+\| /.test(line) && !line.endsWith("[line clipped]"));
  return whole.map((line) => Number.parseInt(line, 10)).map((number) => [number, number]);
}

/** In order, with those that touch made one. */
export function joinRanges(ranges: LineRange[]): LineRange[] {
  const joined: LineRange[] = [];
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    const previous = joined.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else joined.push([first, last]);
  }
  return joined;
}
