import { headOf } from "../../../core/text.js";
import { defineTool, type Tool } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import type { Entry } from "../../../host/store/kv.js";
import { checkKey, firstThatFit } from "../limits.js";
import { readFresh } from "./shared.js";

const MAX_ENTRIES = 100;
const MAX_PAGE_BYTES = 16_384;
const VALUE_HEAD_BYTES = 1024;

export const kvList = (host: Host): Tool =>
  defineTool({
    name: "kv_list",
    description: "List your key-value store in key order. If the result has next_after, pass that as after for more.",
    parameters: {
      type: "object",
      properties: { prefix: { type: "string" }, keys_only: { type: "boolean" }, after: { type: "string" } },
    },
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

function describe({ key, value, updatedAt, expiresAt }: Entry): { key: string } & Record<string, unknown> {
  const isLong = Buffer.byteLength(value) > VALUE_HEAD_BYTES;
  return {
    key,
    value: isLong ? headOf(value, VALUE_HEAD_BYTES) : value,
    value_truncated: isLong || undefined,
    updated_at: new Date(updatedAt),
    expires_at: expiresAt === null ? undefined : new Date(expiresAt),
  };
}
