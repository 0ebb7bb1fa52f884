import type { Call, Tool, ToolOutput } from "../../../core/index.js";
import { cleanOutput, clipLine, FOLDER_SYNONYMS, objectOf, PATH_SYNONYMS, plural } from "../../../core/index.js";
import { reading } from "../../../host/files/spills.js";
import type { Edit } from "../../../host/files/writer.js";
import type { Host } from "../../../host/host.js";
import type { Found, Place, Problem } from "../types.js";

const MAX_LINES = 200;
const LINE_CHARACTERS = 200;
const MESSAGE_CHARACTERS = 500;

export const PATHS = [...PATH_SYNONYMS, ...FOLDER_SYNONYMS];
const SYMBOL_SYNONYMS = ["name", "symbol_name", "identifier", "query"];

/** What the six tools that only read have in common. */
export function reader({
  settings,
}: Host): Pick<Tool<{ path?: string }>, "clearance" | "access" | "advertised" | "lean"> {
  return {
    clearance: "read",
    access: ({ path }) => reading(path),
    advertised: settings.lsp.enable,
    lean: true,
  };
}

/** What the three tools that write a server's edits have in common. */
export function writer({
  settings: { lsp },
}: Host): Pick<Tool, "clearance" | "annotations" | "available" | "advertised"> {
  return {
    clearance: "write",
    annotations: { unwatched: true },
    available: lsp.enable && lsp.write_through,
    advertised: true,
  };
}

/** The parameters of a tool that is asked about one symbol. */
export const ABOUT_SYMBOL = {
  parameters: objectOf(["symbol"], {
    symbol: { type: "string", minLength: 1 },
    path: { type: "string", description: "A file that uses it, to tell namesakes apart" },
    line: { type: "integer", minimum: 1 },
  }),
  synonyms: { symbol: SYMBOL_SYNONYMS, path: PATHS },
} as const;

export function placeLine({ paths, secrets }: Host, { path, line, text }: Place): string {
  return `${paths.show(path)}:${line}: ${cleanOutput(clipLine(text.trim(), secrets.redact, LINE_CHARACTERS))}`;
}

export function problemLine({ paths, secrets }: Host, { path, line, severity, message }: Problem): string {
  const text = clipLine(message, secrets.redact, MESSAGE_CHARACTERS).replace(/\s+/g, " ");
  return `${paths.show(path)}:${line}: ${severity}: ${text}`;
}

/** A line for each item or else `none`, and then the answer's note. */
export function list<Item>(
  { items, note }: Found<Item>,
  show: (item: Item) => string,
  none: string,
  most = MAX_LINES,
): string {
  const lines = items.length > 0 ? items.slice(0, most).map(show) : [none];
  if (items.length > most) lines.push(`[Cut at ${most} of ${items.length}.]`);
  if (note) lines.push(`[${note}]`);
  return lines.filter(Boolean).join("\n");
}

/** Takes a server's edits down the ordinary write path. */
export async function write(edits: Edit[], { files }: Host, call: Call): Promise<ToolOutput> {
  const diffs = await files.write(edits, call);
  const changed = diffs.filter(({ added, removed }) => added + removed > 0);
  if (changed.length === 0) return { text: "The language server changed nothing." };
  const shown = changed.map(({ path, diff }) => `${path}\n${diff}`);
  return { text: [`Changed ${plural(changed.length, "file")}.`, ...shown].join("\n"), details: { diffs } };
}
