import { randomUUID } from "node:crypto";
import { CheckError, lines, objectOf, type Tool, type Turn } from "../../core/index.js";
import type { FeatureContext } from "../feature.js";

/** Runs the user's check as a call of the turn, so that it is sandboxed, shown and undone. Gives its output if it fails. */
export async function runCheck(
  command: string,
  turn: Turn,
  { host, dispatcher }: FeatureContext,
): Promise<string | undefined> {
  const tool: Tool = {
    name: "finish_check",
    description: "The command that says whether a turn is done.",
    parameters: objectOf(["command"], { command: { type: "string" } }),
    clearance: "exec",
    annotations: { preapproved: true },
    access: () => ({ command: { text: command } }),
    async run(_args, call) {
      const {
        code,
        logs,
        output,
        refusals = [],
      } = await host.shell.run({ command, grant: call.grant, staysInFront: true }, call);
      return {
        ok: code === 0,
        logs,
        text: lines(output, !!code && `exit code ${code}`, ...refusals),
        details: { code },
      };
    },
  };
  const request = { id: randomUUID(), name: tool.name, arguments: { command } };
  const { ok, text, cause } = await dispatcher.call(request, turn, { tool });
  turn.signal.throwIfAborted();
  if (cause) throw new CheckError(`The check could not run: ${text}`);
  return ok ? undefined : text;
}
