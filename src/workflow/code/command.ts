import { lazy, quote, ToolError, tailOf } from "../../core/index.js";
import type { Scope } from "../definitions.js";
import { addedEnv } from "../engine/scope.js";
import { compileTemplate } from "../engine/template.js";
import type { Field } from "../format/field.js";
import type { CommandResult, ShellCommand } from "../services.js";
import { markValues, plainly, type Value } from "./marks.js";

const SHOWN_BYTES = 2000;
const loadShell = lazy(() => import("./shell.js"));

export interface BoundCommand extends ShellCommand {
  /** As its author would read it. */
  shown: string;
}

/** A shell command or, with arguments, a program that is run directly. Values stay data in both. */
export function compileCommand(command: Field, args: Field[] = []): (scope: Scope) => Promise<BoundCommand> {
  const first = compileTemplate(command);
  const rest = args.map(compileTemplate);
  // A command or a program that is one whole block is the author asking for code.
  const head = first.whole ? { pieces: [{ ...first.whole, raw: true }] } : first;

  return async (scope) => {
    const values: Value[] = [];
    const words = [head, ...rest].map((template) => markValues(template, scope, values));
    const source = rest.length > 0 ? commandLine(words) : words.join("");
    if (!words[0]?.trim()) throw new ToolError("The command is empty. Give it one.");
    const { bindShell } = await loadShell();
    const { text, judged, env } = bindShell(source, values);
    return { text, judged, env: { ...addedEnv(scope), ...env }, shown: plainly(words.join(" "), values) };
  };
}

/** Runs a program, never a builtin of the same name, with exactly these words. */
export function commandLine(argv: string[]): string {
  return `exec ${argv.map(quote).join(" ")}`;
}

/** Runs a command whose failure is the resource's. The error has the end of what it printed. */
export async function mustRun(title: string, command: ShellCommand, { run, call }: Scope): Promise<CommandResult> {
  const result = await run.services.runCommand(command, call);
  if (result.exitCode === 0) return result;
  // Masked first, since a secret cut in two would no longer be recognised.
  const said = run.services.host.secrets.redact(result.stderr.trim() || result.stdout.trim());
  throw new ToolError(`${title} exited with ${result.exitCode}. ${tailOf(said, SHOWN_BYTES)}`.trim());
}

export async function execute(command: BoundCommand, scope: Scope): Promise<unknown> {
  const result = await mustRun("The command", command, scope);
  return { success: true, ...result, command: command.shown, result: result.stdout, timedOut: false };
}
