import type { Call, Tool, ToolOutput } from "../../core/index.js";
import { cleanOutput, defineTool, FOLDER_SYNONYMS, lines, objectOf, quoteRegex, ToolError } from "../../core/index.js";
import { RipgrepError } from "../../host/files/ripgrep.js";
import type { LineHit, LineScope } from "../../host/files/search.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";
import type { RankedQuery } from "../retrieval/index.js";
import { type Unlisted, withFlags } from "./grep-flags.js";
import { splitGlob, unreadables, withLists } from "./search-scope.js";

const MAX_HITS = 200;
const USUAL_RANKED_HITS = 10;
const SHOWN_CHARACTERS = 400;
const MAX_CONTEXT = 200;
const FOOTER_BYTES = 400;
const NO_MATCH = "No matches. Ignored and binary files are skipped unless path names them.";
const ONLY_ASCII = "In a file that is neither UTF-8 nor UTF-16, only ASCII can match. read_file takes an encoding.";

export const searchLocal = (host: Host): Tool =>
  defineTool({
    name: "search_local",
    description:
      "Search files with a ripgrep regex; (?i) ignores case. Gives path:line:text. You may edit the lines that it shows.",
    parameters: objectOf(["query"], {
      query: { type: "string", minLength: 1 },
      path: { type: "string", description: "A folder or a file" },
      glob: { type: "string", description: "Such as *.ts" },
      context: { type: "integer", minimum: 0, description: "Lines around each hit" },
      files_only: { type: "boolean" },
      limit: { type: "integer", minimum: 1 },
      ranked: { type: "boolean", description: "By words instead, in documents too" },
    }),
    aliases: [
      ...["grep", "rg", "ripgrep", "ag", "ack", "search", "search_file", "search_files", "file_search"],
      ...["find_in_files", "grep_search", "text_search"],
    ],
    synonyms: {
      query: ["pattern", "regex", "q", "text", "term", "search"],
      path: FOLDER_SYNONYMS,
      glob: ["file_pattern", "include"],
      context: ["C", "context_lines"],
      files_only: ["l", "files_with_matches", "names_only"],
      limit: ["max_results", "head_limit"],
    },
    unlisted: ["before", "after", "count", "type"],
    reshape: (args) => withLists(withFlags(args), "glob"),
    mend: (args) => ({ ...args, ...splitGlob(host, args.path, args.glob) }),
    clearance: "read",
    access: ({ path }) => reading(path),
    advertised: true,
    lean: true,

    async run({ query, path, glob, limit, ranked, context = 0, files_only, ...more }, call) {
      const most = Math.min(limit ?? (ranked ? USUAL_RANKED_HITS : MAX_HITS), MAX_HITS);
      if (ranked) {
        const passages = await rank({ query, path: path || ".", glob, limit: most }, host, call);
        const hasUnused = context > 0 || files_only || Object.values(more).some(Boolean);
        return lines(passages, hasUnused && "[A ranked search takes only query, path, glob and limit.]");
      }
      const { before = context, after = context, count, type } = more as Unlisted;
      const { onUnreadable, note } = unreadables();
      const scope = { path: path || ".", glob, isThorough: true, onUnreadable, flags: type ? [`--type=${type}`] : [] };
      const around = [
        `--before-context=${Math.min(before, MAX_CONTEXT)}`,
        `--after-context=${Math.min(after, MAX_CONTEXT)}`,
      ];
      const found = await asMeant(query, async (regex) =>
        files_only || count
          ? { text: await findFiles(regex, scope, { most, count }, host, call) }
          : findLines(regex, { ...scope, flags: [...scope.flags, ...around] }, most, host, call),
      );
      const isHeld = !files_only && !count && Math.max(before, after) > MAX_CONTEXT;
      return {
        ...found,
        text: lines(found.text, isHeld && `[At most ${MAX_CONTEXT} lines of context are shown.]`, note()),
      };
    },
  });

/** Where a query finds nothing because it is no ripgrep regex, tries what it evidently meant. */
async function asMeant(query: string, find: (query: string) => Promise<ToolOutput>): Promise<ToolOutput> {
  async function retry(other: string, note: string): Promise<ToolOutput | undefined> {
    const found = await find(other).catch((error) =>
      error instanceof RipgrepError ? undefined : Promise.reject(error),
    );
    return found && found.text !== NO_MATCH ? { ...found, text: lines(found.text, note) } : undefined;
  }
  try {
    const found = await find(query);
    if (found.text !== NO_MATCH) return found;
    const asGrep =
      query.includes("\\|") && (await retry(query.replaceAll("\\|", "|"), "[Took \\| as |, as grep does.]"));
    return asGrep || { text: lines(NO_MATCH, /\P{ASCII}/u.test(query) && ONLY_ASCII) };
  } catch (error) {
    if (!(error instanceof RipgrepError)) throw error;
    const [, mode = "", text = ""] = /^(\(\?i\))?(.*)$/s.exec(query) ?? [];
    const asText = await retry(
      mode + quoteRegex(text),
      "[The query is not a valid regex, so it was taken as plain text.]",
    );
    if (asText) return asText;
    throw new ToolError(teach(error.message));
  }
}

/** A cancelled search keeps what it has found. */
async function* hitsOf(query: string, scope: LineScope, { search }: Host, call: Call): AsyncGenerator<LineHit> {
  try {
    yield* search.lines(query, scope, call);
  } catch (error) {
    if (!call.signal.aborted) throw error;
  }
}

async function findLines(query: string, scope: LineScope, most: number, host: Host, call: Call): Promise<ToolOutput> {
  const hits: LineHit[] = [];
  let matches = 0;
  for await (const hit of hitsOf(query, scope, host, call)) {
    if (!hit.isContext && ++matches > most) break;
    hits.push(hit);
  }
  if (matches === 0) return { text: NO_MATCH };
  hits.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  const hasContext = hits.some(({ isContext }) => isContext);
  const shown: string[] = [];
  let room = call.pageBytes - FOOTER_BYTES;
  for (const [index, hit] of hits.entries()) {
    const text = excerpt(hit, host.secrets.redact);
    const line = hasContext
      ? `${heading(hit, hits[index - 1])}${hit.line}${hit.isContext ? "-" : ":"}${text}`
      : `${hit.file}:${hit.line}:${text}`;
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) break;
    shown.push(line);
    if (text === hit.text) host.files.noteFound(hit, call);
  }
  const shownMatches = hits.slice(0, shown.length).filter(({ isContext }) => !isContext).length;
  if (room < 0 || matches > most)
    shown.push(`[Cut at ${shownMatches} matches. Narrow the query, the path or the glob.]`);
  return { text: shown.join("\n"), paged: true };
}

/** With context, a file is named once. */
function heading({ file, line }: LineHit, previous?: LineHit): string {
  if (previous?.file !== file) return `${previous ? "\n" : ""}${file}\n`;
  return previous.line === line - 1 ? "" : "--\n";
}

async function findFiles(
  query: string,
  scope: LineScope,
  { most, count }: { most: number; count?: boolean },
  host: Host,
  call: Call,
): Promise<string> {
  const counts = new Map<string, number>();
  const flags = [...(scope.flags ?? []), ...(count ? [] : ["--max-count=1"])];
  for await (const { file } of hitsOf(query, { ...scope, flags }, host, call)) {
    counts.set(file, (counts.get(file) ?? 0) + 1);
    if (counts.size > most) break;
  }
  const names = [...counts].slice(0, most).map(([file, number]) => (count ? `${file}:${number}` : file));
  return (
    lines(...names.sort(), counts.size > most && `[Cut at ${most} files. Narrow the query, the path or the glob.]`) ||
    NO_MATCH
  );
}

async function rank(query: RankedQuery, host: Host, call: Call): Promise<string> {
  const { searchRanked, describeLongQuery, describePlace, describeSkipped } = await import("../retrieval/index.js");
  const { hits, skipped } = await searchRanked(query, host, call);
  const lines = hits.map((hit) => `${describePlace(hit, host.paths)}:${cleanOutput(hit.text)}`);
  if (lines.length === 0) lines.push("No passage holds any of these words. Ignored and binary files are skipped.");
  if (hits.length === MAX_HITS) lines.push(`[Cut at the best ${MAX_HITS} passages.]`);
  return [...lines, ...describeLongQuery(query.query), ...describeSkipped(skipped)].join("\n");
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
  if (complaint.includes("unrecognized file type")) return "There is no such file type. Give a glob, such as *.ts.";
  if (complaint.includes("error: backreferences"))
    return "Backreferences are not supported. Spell out the repeated text, as in (aa|bb).";
  if (complaint.includes("error: look-around"))
    return "Look-around is not supported. Match the neighbouring text itself, or use \\b.";
  if (complaint.includes("not allowed in a regex"))
    return "A match cannot span lines. Search for one line of it, then read the file there.";
  if (complaint.includes("exceeds size limit"))
    return "The regex needs over 100 MiB when it is compiled. Use smaller counts in {n}.";
  const reason = /error: (.*)$/m.exec(complaint)?.[1] ?? complaint;
  return `The query is not a valid regex (${reason}). Put a backslash before any literal ( ) [ ] { } . * + ? |.`;
}
