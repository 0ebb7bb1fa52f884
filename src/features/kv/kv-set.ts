import { millisecondsOf } from "../../core/duration.js";
import { ToolError } from "../../core/errors.js";
import { plural } from "../../core/text.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { checkKey, checkSize } from "../../host/store/limits.js";
import { KEY, KEY_SYNONYMS, kvOf } from "./tools.js";

const MAX_TTL_MS = 100 * 365.25 * 24 * 3600 * 1000;
const COMMON = {
  parameters: {
    type: "object",
    properties: {
      key: KEY,
      value: { type: "string" },
      ttl: {
        type: "string",
        maxLength: 40,
        description: 'How long it lasts, such as "5m" or "24h". Default: for ever',
      },
    },
    required: ["key", "value"],
  },
  synonyms: { key: KEY_SYNONYMS, value: ["data", "content"], ttl: ["ttl_seconds", "expires_in", "expiry"] },
  clearance: "write",
  annotations: { unwatched: true },
} as const satisfies Partial<Tool>;

export function kvSet(host: Host): Tool {
  const write = writer(host, { onlyIfAbsent: false });
  return defineTool({
    ...COMMON,
    name: "kv_set",
    description:
      "Set a key of your key-value store, for exact state that outlives the session: counters, caches, flags.",
    run: async (args) => JSON.stringify({ ok: await write(args) }),
  });
}

export function kvSetNx(host: Host): Tool {
  const write = writer(host, { onlyIfAbsent: true });
  return defineTool({
    ...COMMON,
    name: "kv_set_nx",
    description: "Set a key of your key-value store only if it is absent, atomically. Use it as a lock, with a ttl.",
    run: async (args) => JSON.stringify({ acquired: await write(args) }),
  });
}

/** Gives a function that tells whether it stored the value. */
function writer(
  host: Host,
  { onlyIfAbsent }: { onlyIfAbsent: boolean },
): (args: { key: string; value: string; ttl?: string }) => Promise<boolean> {
  const { max_keys_per_agent: maxKeys, max_value_bytes, cleanup_interval } = host.settings.kv;
  const kv = kvOf(host);
  let nextSweep = 0;

  return async ({ key, value, ttl = "" }) => {
    checkSize("value", value, max_value_bytes, "Store less, or raise [kv] max_value_bytes.");
    // Masked, two tokens of one shape would be one key, and so one lock.
    if (host.secrets.redact(key) !== key) throw new ToolError("The key holds a secret. Choose one without it.");
    const write = { key: checkKey(key), value: host.secrets.redact(value), ttlMs: parseTtl(ttl.trim()) };
    if (Date.now() >= nextSweep) {
      nextSweep = Date.now() + cleanup_interval;
      await kv.sweep();
    }
    const outcome = await kv.set({ ...write, onlyIfAbsent, maxKeys });
    if (outcome !== "full") return outcome === "stored";
    throw new ToolError(
      `The store is full at ${plural(maxKeys, "key")}. Delete one with kv_delete, or raise [kv] max_keys_per_agent.`,
    );
  };
}

/** A bare number is seconds, as in Redis. Nothing, or zero, is no end. */
function parseTtl(ttl: string): number | undefined {
  const ms = ttl.trim() ? millisecondsOf(ttl, MAX_TTL_MS) : 0;
  if (ms !== undefined) return Math.ceil(ms) || undefined;
  throw new ToolError(`The ttl "${ttl}" is not a duration of up to 100 years. Write it as "30s", "5m", "24h" or "7d".`);
}
