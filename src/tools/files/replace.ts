import { ToolError } from "../../core/errors.js";
import { explainMiss } from "./miss.js";

export function replaceText(name: string, text: string | undefined, from: string, to: string, all: boolean): string {
  const [before, after] = [from.replaceAll("\r\n", "\n"), to.replaceAll("\r\n", "\n")];
  if (before === "" && !text) return after;
  if (text === undefined) throw new ToolError(`${name} does not exist. Use write_file to create it.`);
  if (before === "")
    throw new ToolError("old_string is empty. Quote the text to replace, or use write_file with append.");
  if (before === after) throw new ToolError("old_string and new_string are the same, so nothing would change.");

  const first = text.indexOf(before);
  if (first < 0) throw new ToolError(`No match in ${name}. ${explainMiss(text.split("\n"), before.split("\n"))}`);
  const second = text.indexOf(before, first + 1);
  if (second >= 0 && !all) {
    const [one, two] = [first, second].map((at) => text.slice(0, at).split("\n").length);
    throw new ToolError(
      `Several matches in ${name}, first at lines ${one} and ${two}. Include nearby lines, or set replace_all.`,
    );
  }
  // Not String.replace, which would expand "$&" in the new text.
  return text.split(before).join(after);
}
