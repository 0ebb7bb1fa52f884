import { defineTool, headOf, millisecondsOf, objectOf, plural, type Tool, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Kv, KvEntry } from "../../host/store/kv.js";
import { checkKey, checkSize, firstThatFit } from "../../host/store/limits.js";

const KEY = { type: "string", minLength: 1 } as const;
const KEY_SYNONYMS = ["name", "id"];
const MAX_ENTRIES = 100;
const MAX_PAGE_BYTES = 16_384;
const VALUE_HEAD_BYTES = 1024;
const MAX_TTL_MS = 100 * 365.25 * 24 * 3600 * 1000;

const SETTERS = [
  {
    name: "kv_set",
    description:
      "Set a key of your key-value store, for exact state that outlives the session: counters, caches, flags.",
    onlyIfAbsent: false,
  },
  {
    name: "kv_set_nx",
    description: "Set a key of your key-value store only if it is absent, atomically. Use it as a lock, with a ttl.",
    onlyIfAbsent: true,
  },
];

export function kvTools(host: Host): Tool[] {
  return [kvGet(host), ...SETTERS.map((spec) => setter(host, spec)), kvDelete(host), kvList(host)];
}

export const kvOf = ({ store, settings }: Host): Kv => store.kv(settings.agentName);

const kvGet = (host: Host): Tool =>
  defineTool({
    name: "kv_get",
    description: "Read a key of your key-value store. The value is null if the key is absent or has expired.",
    parameters: { type: "object", properties: { key: KEY }, required: ["key"] },
    synonyms: { key: KEY_SYNONYMS },
    clearance: "read",
    memo: "turn",

    async run({ key }) {
      const { entries, isFresh } = await readFresh(host, async (kv) => {
        const entry = await kv.get(checkKey(key));
        return entry ? [entry] : [];
      });
      return { text: JSON.stringify({ value: entries[0]?.value ?? null }), empty: entries.length === 0, isFresh };
    },
  });

const kvList = (host: Host): Tool =>
  defineTool({
    name: "kv_list",
    description: "List your key-value store in key order. If the result has next_after, pass that as after for more.",
    parameters: objectOf([], { prefix: { type: "string" }, keys_only: { type: "boolean" }, after: { type: "string" } }),
    synonyms: { prefix: ["namespace"], after: ["next_after", "cursor"] },
    clearance: "read",
    memo: "turn",

    async run({ prefix = "", keys_only = false, after = "" }, { pageBytes }) {
      const range = { prefix: checkKey(prefix), after: checkKey(after), limit: MAX_ENTRIES + 1 };
      const { entries, isFresh } = await readFresh(host, (kv) => kv.list(range));
      const rows = entries.slice(0, MAX_ENTRIES).map((entry) => (keys_only ? { key: entry.key } : describe(entry)));
      const page = firstThatFit(rows, Math.min(pageBytes, MAX_PAGE_BYTES), JSON.stringify);
      const next_after = page.length < entries.length ? page.at(-1)?.key : undefined;
      return { text: JSON.stringify({ entries: page, next_after }), paged: true, empty: page.length === 0, isFresh };
    },
  });

function describe({ key, value, updatedAt, expiresAt }: KvEntry): { key: string } & Record<string, unknown> {
  const isLong = Buffer.byteLength(value) > VALUE_HEAD_BYTES;
  return {
    key,
    value: isLong ? headOf(value, VALUE_HEAD_BYTES) : value,
    value_truncated: isLong || undefined,
    updated_at: new Date(updatedAt),
    expires_at: expiresAt === null ? undefined : new Date(expiresAt),
  };
}

const kvDelete = (host: Host): Tool =>
  defineTool({
    name: "kv_delete",
    description: "Delete a key of your key-value store, which also releases a lock.",
    parameters: { type: "object", properties: { key: KEY }, required: ["key"] },
    synonyms: { key: KEY_SYNONYMS },
    clearance: "write",
    annotations: { unwatched: true, idempotent: true },

    async run({ key }) {
      await kvOf(host).delete(checkKey(key));
      return JSON.stringify({ ok: true });
    },
  });

function setter(host: Host, { onlyIfAbsent, ...spec }: (typeof SETTERS)[number]): Tool {
  const { max_keys_per_agent: maxKeys, max_value_bytes, cleanup_interval } = host.settings.kv;
  const kv = kvOf(host);
  let nextSweep = 0;

  return defineTool({
    ...spec,
    parameters: objectOf(["key", "value"], {
      key: KEY,
      value: { type: "string" },
      ttl: {
        type: "string",
        maxLength: 40,
        description: 'How long it lasts, such as "5m" or "24h". Default: for ever',
      },
    }),
    synonyms: { key: KEY_SYNONYMS, value: ["data", "content"], ttl: ["ttl_seconds", "expires_in", "expiry"] },
    clearance: "write",
    annotations: { unwatched: true },

    async run({ key, value, ttl = "" }) {
      checkSize("value", value, max_value_bytes, "Store less, or raise [kv] max_value_bytes.");
      // Masked, two tokens of one shape would be one key, and so one lock.
      if (host.secrets.redact(key) !== key) throw new ToolError("The key holds a secret. Choose one without it.");
      const write = { key: checkKey(key), value: host.secrets.redact(value), ttlMs: parseTtl(ttl.trim()) };
      if (Date.now() >= nextSweep) {
        nextSweep = Date.now() + cleanup_interval;
        await kv.sweep();
      }
      const outcome = await kv.set({ ...write, onlyIfAbsent, maxKeys });
      const isStored = outcome === "stored";
      const note = isStored && write.value !== value ? "The value was stored with its secrets masked." : undefined;
      if (outcome !== "full") return JSON.stringify({ [onlyIfAbsent ? "acquired" : "ok"]: isStored, note });
      throw new ToolError(
        `The store is full at ${plural(maxKeys, "key")}. Delete one with kv_delete, or raise [kv] max_keys_per_agent.`,
      );
    },
  });
}

/** A bare number is seconds, as in Redis. Nothing, or zero, is no end. */
function parseTtl(ttl: string): number | undefined {
  const ms = ttl ? millisecondsOf(ttl, MAX_TTL_MS) : 0;
  if (ms !== undefined) return Math.ceil(ms) || undefined;
  throw new ToolError(`The ttl "${ttl}" is not a duration of up to 100 years. Write it as "30s", "5m", "24h" or "7d".`);
}

/** Reads entries, with the memo's test of whether they still stand: none has expired, and nobody has written. */
async function readFresh(
  host: Host,
  read: (kv: Kv) => Promise<KvEntry[]>,
): Promise<{ entries: KvEntry[]; isFresh(): Promise<boolean> }> {
  const kv = kvOf(host);
  // Taken first, so that a write during the read counts as a later one.
  const revision = await kv.revision();
  const entries = await read(kv);
  const end = Math.min(...entries.map(({ expiresAt }) => expiresAt ?? Infinity));
  const hasExpired = async (): Promise<boolean> => end !== Infinity && kv.isPast(end);
  return { entries, isFresh: async () => (await kv.revision()) === revision && !(await hasExpired()) };
}
