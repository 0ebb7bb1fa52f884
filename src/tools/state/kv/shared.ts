import type { Host } from "../../../host/host.js";
import type { Entry, Kv } from "../../../host/store/kv.js";

export const KEY = { type: "string", minLength: 1 } as const;
export const KEY_SYNONYMS = ["name", "id"];

export const kvOf = ({ store, settings }: Host): Kv => store.kv(settings.agentName);

/** Reads entries, with the memo's test of whether they still stand: none has expired, and nobody has written. */
export async function readFresh(
  host: Host,
  read: (kv: Kv) => Promise<Entry[]>,
): Promise<{ entries: Entry[]; isFresh(): Promise<boolean> }> {
  const kv = kvOf(host);
  // Taken first, so that a write during the read counts as a later one.
  const revision = await kv.revision();
  const entries = await read(kv);
  const end = Math.min(...entries.map(({ expiresAt }) => expiresAt ?? Infinity));
  const hasExpired = async (): Promise<boolean> => end !== Infinity && kv.isPast(end);
  return { entries, isFresh: async () => (await kv.revision()) === revision && !(await hasExpired()) };
}
