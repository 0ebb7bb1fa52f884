import { createHash } from "node:crypto";
import type { Store } from "../store/store.js";

/** What each session last saw of each file. It compares content, so `touch` or a checkout of the same bytes is no change. */
export interface Ledger {
  enter(session: string, path: string, bytes: Buffer): Promise<void>;
  check(session: string, path: string, bytes: Buffer): Promise<"current" | "unread" | "changed">;
}

export function createLedger(store: Store): Ledger {
  const hashes = store.records<string>("ledger");
  const hash = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("base64");
  // A full or read-only home must not fail a read, or a write that has been made.
  const unstored = new Map<string, string>();
  return {
    async enter(session, path, bytes) {
      const seen = hash(bytes);
      unstored.delete(`${session}\0${path}`);
      await hashes.set(session, path, seen).catch(() => unstored.set(`${session}\0${path}`, seen));
    },
    async check(session, path, bytes) {
      const seen = unstored.get(`${session}\0${path}`) ?? (await hashes.get(session, path));
      if (seen === undefined) return "unread";
      return seen === hash(bytes) ? "current" : "changed";
    },
  };
}
