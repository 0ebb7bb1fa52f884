import { ToolError } from "../../core/errors.js";
import type { Arguments } from "../../core/message.js";
import { quote } from "../../core/quote.js";
import type { Host } from "../../host/host.js";
import { maskOf } from "../../host/secrets/scanner.js";
import { analyseIn } from "../../host/shell/analysis/in-workspace.js";

const SYNTAX_CHECK_MS = 5000;
/** No system takes a longer argument, and parsing one takes seconds. */
const MAX_CHARACTERS = 1024 * 1024;

/** Some models give a program and its arguments as a list. */
export function joinWords(args: Arguments): Arguments {
  if (!Array.isArray(args.command)) return args;
  const words = args.command.map(String);
  // One item, or a first with spaces in it, is a command line and not a program's name.
  return {
    ...args,
    command: words.length === 1 || words[0]?.includes(" ") ? words.join("\n") : words.map(quote).join(" "),
  };
}

export async function decodeCommand<Args extends { command: string }>(args: Args): Promise<Args> {
  if (args.command.length > MAX_CHARACTERS)
    throw new ToolError("The command is over 1 MiB, so nothing ran. Put its text in a file, and run that.");
  const { decodeEntities } = await import("../../host/shell/analysis/entities.js");
  return { ...args, command: decodeEntities(args.command) };
}

/** Tells the model of a slip, which the gate could only ask the user about, or would let through. */
export async function refuseMistakes<Args extends { command: string; cwd?: string }>(
  host: Host,
  args: Args,
): Promise<Args> {
  const { command, cwd } = args;
  const { understood, readOnly } = await analyseIn(host, command, cwd);
  if (!understood) {
    const request = { argv: ["bash", "-n", "-O", "extglob"], stdin: command, timeoutMs: SYNTAX_CHECK_MS };
    const { code, stderr } = await host.shell.capture(request, { signal: new AbortController().signal });
    if (code === 2) throw new ToolError(`The command is not valid bash, so nothing ran.\n${stderr.trim()}`);
  }
  const name = readOnly ? undefined : host.secrets.names().find((each) => command.includes(maskOf(each)));
  if (name) {
    throw new ToolError(
      `${maskOf(name)} only stands for a secret, so nothing ran. Let the command take the value from its variable or file, or use edit_file on the other lines.`,
    );
  }
  return args;
}
