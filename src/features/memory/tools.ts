import { defineTool, plural, type Tool, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { checkKey, checkSize, firstThatFit } from "../../host/store/limits.js";
import type { Fact, Memory } from "../../host/store/memory.js";

const MAX_VALUE_BYTES = 4096;
const MAX_HITS = 50;
const MAX_KEYS = 100;
const KEY = { type: "string" } as const;
const KEY_SYNONYMS = ["name", "title", "topic"];

export function factTools(host: Host): Tool[] {
  return [memorySave, memorySearch, memoryDelete, memoryList].map((make) => make(host));
}

const memorySave = (host: Host): Tool =>
  defineTool({
    name: "memory_save",
    description: "Save a lasting fact about this project for later sessions. The same key replaces it.",
    parameters: { type: "object", properties: { key: KEY, value: { type: "string" } }, required: ["key", "value"] },
    aliases: ["remember", "memorize"],
    synonyms: { key: KEY_SYNONYMS, value: ["fact", "content", "text"] },
    clearance: "write",
    annotations: { unwatched: true, idempotent: true },
    advertised: true,
    preview: async ({ key, value }) => `${key}: ${value}`,

    async run(args, { turn }) {
      checkSize("value", args.value, MAX_VALUE_BYTES, "Save the gist, or put the text in a file and save its path.");
      const key = keyOf(host, args.key);
      const text = args.value.replaceAll("\0", "").trim();
      if (!key || !text) throw new ToolError("A fact needs a key and a value. To remove one, use memory_delete.");
      const value = host.secrets.redact(text);
      await memoryOf(host).save({ key, value, session: turn.session });
      const changes = [
        value !== text && "its secrets masked",
        args.value.includes("\0") && "its NUL characters left out",
      ];
      const told = changes.filter(Boolean).join(" and ");
      return `Saved ${key}${told && `, with ${told}`}.`;
    },
  });

const memorySearch = (host: Host): Tool =>
  defineTool({
    name: "memory_search",
    description: "Find facts in this project's memory whose key or value holds a text, in any letter case.",
    parameters: { type: "object", properties: { query: { type: "string", maxLength: 256 } }, required: ["query"] },
    aliases: ["recall"],
    synonyms: { query: ["q", "text", "term", "search", "key"] },
    clearance: "read",

    async run({ query }, { pageBytes }) {
      const hits = await memoryOf(host).search(query.trim(), MAX_HITS + 1);
      if (hits.length === 0) return "No fact matches. Try one word, or memory_list.";
      const lines = firstThatFit(hits.slice(0, MAX_HITS).map(lineOf), pageBytes, String);
      if (lines.length < hits.length) lines.push("[Older facts match too. Narrow the query.]");
      return { text: lines.join("\n"), paged: true };
    },
  });

const memoryDelete = (host: Host): Tool =>
  defineTool({
    name: "memory_delete",
    description: "Remove a fact from this project's memory.",
    parameters: { type: "object", properties: { key: KEY }, required: ["key"] },
    aliases: ["forget"],
    synonyms: { key: KEY_SYNONYMS },
    clearance: "write",
    annotations: { unwatched: true, idempotent: true },

    async run(args) {
      const key = keyOf(host, args.key);
      if (await memoryOf(host).delete(key)) return `Deleted ${key}.`;
      throw new ToolError(`No fact has the key ${key}. Find its exact key with memory_search or memory_list.`);
    },
  });

const memoryList = (host: Host): Tool =>
  defineTool({
    name: "memory_list",
    description: "List the keys in this project's memory, newest first.",
    parameters: { type: "object", properties: { offset: { type: "integer", minimum: 0 } } },
    clearance: "read",

    async run({ offset = 0 }, { pageBytes }) {
      const memory = memoryOf(host);
      const { count } = await memory.tally();
      if (offset >= count) return `The memory holds ${plural(count, "fact")}.`;
      const keys = (await memory.list(MAX_KEYS, offset)).map(({ key }) => key);
      const lines = firstThatFit(keys, pageBytes, String);
      const next = offset + lines.length;
      if (next < count) lines.push(`[${count - next} more. Go on with offset ${next}.]`);
      return { text: lines.join("\n"), paged: true };
    },
  });

export const memoryOf = (host: Host): Memory => host.store.memory(host.project());

/** A key as it is stored. */
const keyOf = ({ secrets }: Host, key: string): string => secrets.redact(checkKey(key.trim()));

export const lineOf = ({ key, value }: Fact): string => `${key}: ${value.replaceAll("\n", "\n  ")}`;
