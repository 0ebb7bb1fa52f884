import { parseDocument } from "yaml";
import { ToolError } from "../../core/errors.js";
import { foldName, isRecord } from "../../core/schema.js";

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s;
/** Other agents accept a one-line `description: Use when: ...`, which YAML does not, so many files have one. */
const BARE_DESCRIPTION = /^(description: +)([^\s"'|>].*)$(?!\n+[ \t]+\S)/gim;

/** Takes text with LF endings. Keys come back folded. Load this module on first use. */
export function splitFrontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const [head = "", yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  if (!head && text.startsWith("---")) throw new ToolError("its front matter has no closing --- line.");

  // Text pasted from a page has no-break spaces, which YAML does not take for spaces.
  const plain = yaml
    .replaceAll("\u00a0", " ")
    .replace(BARE_DESCRIPTION, (_, key, value) => key + JSON.stringify(value));
  // The first line stands for the opening dashes, so that line numbers are the file's.
  const document = parseDocument(`\n${plain}`);
  const [fault] = document.errors;
  if (fault) throw new ToolError(`its front matter is not valid YAML (${fault.message.split(":\n")[0]}).`);
  const fields: unknown = document.toJS() ?? {};
  if (!isRecord(fields)) throw new ToolError("its front matter must be `key: value` lines.");
  return {
    fields: Object.fromEntries(Object.entries(fields).map(([key, value]) => [foldName(key), value ?? undefined])),
    body: text.slice(head.length).trim(),
  };
}
