import { ToolError } from "../core/errors.js";
import { lazy } from "../core/lazy.js";
import type { Call } from "../core/tool.js";
import type { Host } from "../host/host.js";
import { analyseIn } from "../host/shell/analysis/in-workspace.js";
import { createExpressionFiles } from "../workflow/files.js";
import type { Command, CommandResult, Services } from "../workflow/services.js";
import type { Runtime } from "./types.js";

/** The outside world as workflows get it: behind the same gate and sandbox as the built-in tools. */
export function createWorkflowServices({ host, features }: Runtime): Services {
  const models = lazy(async () => (await import("./workflow-models.js")).createWorkflowModels(host.settings));
  features.push({ close: async () => (await models.made)?.close() });
  return {
    host,
    env: host.settings.env,
    files: createExpressionFiles(host.paths),
    runCommand: (command, call) => runCommand(command, host, call),
    askModel: async (wanted, request, call) => (await models()).ask(wanted, request, call),
  };
}

async function runCommand(command: Command, host: Host, call: Call): Promise<CommandResult> {
  const { text, judged = text, env, cwd, stdin } = command;
  await call.authorize({ command: { text: judged, cwd } });
  // The gate has asked about a command that no sandbox can hold.
  const confined = !(await analyseIn(host, judged, cwd)).unconfined;
  const argv = ["bash", "-c", command.compress ? await host.shell.compress(text) : text];
  const { code, stdout, stderr, truncated } = await host.shell.capture({ argv, cwd, env, stdin, confined }, call);
  call.signal.throwIfAborted();
  if (truncated) throw new ToolError("The command printed over 16 MiB. Have it write to a file instead.");
  return { exitCode: code, stdout, stderr };
}
