import { parseDocument } from "yaml";
import { foldName, isRecord, ToolError } from "../../core/index.js";

const MAX_CHARACTERS = 32_000;
/** A licence or a linter's mark may stand above it. */
const FRONT_MATTER = /^(?:<!--(?:(?!-->).)*-->\s*)*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s;
/** A key at the margin, with all the lines up to the next. */
const ENTRY = /^([\w-]+):[ \t]+(.*(?:\n(?![\w-]+:).*)*)/gm;
const BARE_DESCRIPTION = /^description:[ \t]+[^\s"'|>]/i;
const LIST_OF_TOOLS = /^\s*[\w-]*tools\s*:/im;

/** Takes text with LF endings. Keys come back folded. Load this module on first use. */
export function splitFrontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const [head = "", yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  if (!head && text.startsWith("---")) throw new ToolError("its front matter has no closing --- line.");
  if (yaml.length > MAX_CHARACTERS) throw new ToolError(`its front matter is over ${MAX_CHARACTERS} characters.`);

  // Text pasted from a page has no-break spaces, which YAML does not take for spaces.
  const plain = yaml.replaceAll("\u00a0", " ").replace(ENTRY, quoteLooseText);
  // The first line stands for the opening dashes, so that line numbers are the file's.
  const document = parseDocument(`\n${plain}`, { uniqueKeys: isRepeatedList });
  const [fault] = document.errors;
  if (fault) throw new ToolError(`its front matter is not valid YAML (${fault.message.split(":\n")[0]}).`);
  const fields: unknown = document.toJS() ?? {};
  if (!isRecord(fields)) throw new ToolError("its front matter must be `key: value` lines.");
  return {
    fields: Object.fromEntries(Object.entries(fields).map(([key, value]) => [foldName(key), value ?? undefined])),
    body: text.slice(head.length).trim(),
  };
}

/** Other agents accept `description: Use when: ...` and `argument-hint: [a] [b]`, so many files are not quite YAML. */
function quoteLooseText(entry: string, key: string, value: string): string {
  // To guess at a list of tools could grant too many.
  if (LIST_OF_TOOLS.test(entry)) return entry.replace(/^([\w-]+:[ \t]+)\*[ \t]*$/m, '$1"*"');
  if (!BARE_DESCRIPTION.test(entry) && parseDocument(entry).errors.length === 0) return entry;
  const lines = value.split("\n").filter((line) => !line.startsWith("#"));
  const breaks = value.replace(/[^\n]/g, "");
  return `${key}: ${JSON.stringify(lines.join(" ").replace(/\s+/g, " ").trim())}${breaks}`;
}

/** Other keys may repeat, as the `user:` lines of a description's examples do. */
function isRepeatedList(one: unknown, other: unknown): boolean {
  return String(one) === String(other) && LIST_OF_TOOLS.test(`${one}:`);
}
