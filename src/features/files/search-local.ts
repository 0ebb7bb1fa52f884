import {
  type Arguments,
  type Call,
  cleanOutput,
  defineTool,
  FOLDER_SYNONYMS,
  foldName,
  objectOf,
  type Tool,
  ToolError,
  toBoolean,
} from "../../core/index.js";
import { RipgrepError } from "../../host/files/ripgrep.js";
import type { LineHit } from "../../host/files/search.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";
import type { RankedQuery } from "../retrieval/index.js";

const MAX_HITS = 200;
const USUAL_RANKED_HITS = 10;
const SHOWN_CHARACTERS = 400;

export const searchLocal = (host: Host): Tool =>
  defineTool({
    name: "search_local",
    description: "Search file contents with a ripgrep regex; start it with (?i) to ignore case. Gives path:line:text.",
    parameters: objectOf(["query"], {
      query: { type: "string", minLength: 1 },
      path: { type: "string", description: "A folder or a file" },
      glob: { type: "string", description: "Such as *.ts" },
      limit: { type: "integer", minimum: 1 },
      ranked: { type: "boolean", description: "Rank passages by the query's words instead, in documents too" },
    }),
    aliases: [
      ...["grep", "rg", "ripgrep", "ag", "ack", "search", "search_file", "search_files", "file_search"],
      ...["find_in_files", "grep_search", "text_search"],
    ],
    synonyms: {
      query: ["pattern", "regex", "q", "text", "term", "search"],
      path: FOLDER_SYNONYMS,
      glob: ["file_pattern", "include"],
      limit: ["max_results"],
    },
    reshape: withCase,
    clearance: "read",
    access: ({ path }) => reading(path),
    advertised: true,
    lean: true,

    async run({ query, path, glob, limit, ranked }, call) {
      const most = Math.min(limit ?? (ranked ? USUAL_RANKED_HITS : MAX_HITS), MAX_HITS);
      if (ranked) return rank({ query, path: path || ".", glob, limit: most }, host, call);
      const { search, secrets } = host;
      const hits: LineHit[] = [];
      try {
        for await (const hit of search.lines(query, { path: path || ".", glob }, call))
          if (hits.push(hit) > most) break;
      } catch (error) {
        if (error instanceof RipgrepError) throw new ToolError(teach(error.message));
        if (!call.signal.aborted) throw error;
      }
      if (hits.length === 0) return "No matches. Ignored and binary files are skipped unless path names them.";
      const shown = hits.slice(0, most).sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
      const lines = shown.map((hit) => `${hit.file}:${hit.line}:${excerpt(hit, secrets.redact)}`);
      if (hits.length > most) lines.push(`[Cut at ${most} matches. Narrow the query, the path or the glob.]`);
      return lines.join("\n");
    },
  });

async function rank(query: RankedQuery, host: Host, call: Call): Promise<string> {
  const { searchRanked, describePlace, describeSkipped } = await import("../retrieval/index.js");
  const { hits, skipped } = await searchRanked(query, host, call);
  const lines = hits.map((hit) => `${describePlace(hit, host.paths)}:${cleanOutput(hit.text)}`);
  if (lines.length === 0) lines.push("No passage holds any of these words. Ignored and binary files are skipped.");
  return [...lines, ...describeSkipped(skipped)].join("\n");
}

/** Other agents' tools take a flag for what `(?i)` says. */
function withCase(args: Arguments): Arguments {
  const ignoresCase = Object.entries(args).some(
    ([key, value]) =>
      (/^(i|ignorecase|caseinsensitive)$/.test(foldName(key)) && toBoolean(value)) ||
      (foldName(key) === "casesensitive" && toBoolean(value) === false),
  );
  return ignoresCase && args.query ? { ...args, query: `(?i)${args.query}` } : args;
}

/** The text around a hit. Masking comes before the clip, which could cut a secret in two. */
function excerpt({ text, column }: LineHit, mask: (text: string) => string): string {
  if (text.length <= SHOWN_CHARACTERS) return cleanOutput(text);
  const masked = mask(text);
  const start = Math.max(mask(text.slice(0, column)).length - SHOWN_CHARACTERS / 4, 0);
  const end = start + SHOWN_CHARACTERS;
  return `${start > 0 ? "…" : ""}${cleanOutput(Buffer.from(masked.slice(start, end)).toString())}${end < masked.length ? "…" : ""}`;
}

function teach(complaint: string): string {
  if (complaint.includes("error: backreferences"))
    return "Backreferences are not supported. Spell out the repeated text, as in (aa|bb).";
  if (complaint.includes("error: look-around"))
    return "Look-around is not supported. Match the neighbouring text itself, or use \\b.";
  if (complaint.includes("not allowed in a regex"))
    return "A match cannot span lines. Search for one line of it, then read the file there.";
  const reason = /error: (.*)$/m.exec(complaint)?.[1] ?? complaint;
  return `The query is not a valid regex (${reason}). Put a backslash before any literal ( ) [ ] { } . * + ? |.`;
}
