// Values reach a command in environment variables. Its source only gets references to them, quoted for their place.
import { formatBytes, quote, ToolError } from "../../core/index.js";
import type { ShellCommand } from "../services.js";
import { type Value, valueAt } from "./marks.js";
import { rewriteShell } from "./shell-rewrite.js";

/** Linux takes 128 KiB for one argument or variable. */
const MAX_BYTES = 128_000;

/** The command to run, and the same with its values written in, for the gate to judge. */
export function bindShell(source: string, values: Value[]): Required<Pick<ShellCommand, "text" | "judged" | "env">> {
  const env: Record<string, string> = {};
  function variable(index: string): string {
    env[`HANDLOOM_VALUE_${index}`] = checked(valueAt(values, index).text, "A value in a command");
    // With `?`, a shell that does not inherit it fails, and does not go on with nothing.
    return `\${HANDLOOM_VALUE_${index}?}`;
  }
  const text = rewriteShell(source, { values, variable, word: (index) => `"${variable(index)}"` });
  const judged = rewriteShell(source, { values, variable, word: (index) => quote(valueAt(values, index).text) });
  return { text: checked(text, "A command"), judged, env };
}

function checked(text: string, what: string): string {
  if (text.includes("\0")) throw new ToolError(`${what} cannot hold a NUL character. Remove it, or encode the text.`);
  if (Buffer.byteLength(text) <= MAX_BYTES) return text;
  throw new ToolError(`${what} cannot be over ${formatBytes(MAX_BYTES)}. Pass so much text in a file.`);
}
