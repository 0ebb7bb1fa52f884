import { type Call, ToolError } from "../core/index.js";
import { createExpressionFiles, type ExpressionFiles } from "../host/files/expression-files.js";
import type { Host } from "../host/host.js";
import type { Environment } from "../settings/settings.js";

export interface ShellCommand {
  /** Bash source. */
  text: string;
  /** What the gate sees in its place, where `text` refers to values that `env` holds. */
  judged?: string;
  /** Variables to add to the environment. */
  env: Environment;
  cwd?: string;
  stdin?: string;
  /** Through rtk, for output that a model will read. */
  compress?: boolean;
}

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** All that a workflow has of the outside world. Whatever takes a `Call` stops when its signal aborts. */
export interface Services {
  host: Host;
  env: Environment;
  /** Through the gate, in the sandbox. */
  runCommand(command: ShellCommand, call: Call): Promise<CommandResult>;
  files: ExpressionFiles;
  /** Present only while a bot's message is being answered. */
  reply?(text: string, call: Call): Promise<void>;
}

/** Behind the same gate and sandbox as the built-in tools. */
export function createServices(host: Host): Services {
  const files = createExpressionFiles(host.paths);
  return { host, env: host.settings.env, files, runCommand: (command, call) => runCommand(command, host, call) };
}

async function runCommand(command: ShellCommand, host: Host, call: Call): Promise<CommandResult> {
  const { text, judged = text, env, cwd, stdin } = command;
  const grant = await call.authorize({ command: { text: judged, cwd } });
  const argv = ["bash", "-c", command.compress ? await host.shell.compress(text) : text];
  const { code, stdout, stderr, truncated } = await host.shell.capture(
    { argv, cwd, env, stdin, grant, endsWhenFull: true },
    call,
  );
  call.signal.throwIfAborted();
  if (truncated) throw new ToolError("The command printed over 16 MiB. Have it write to a file instead.");
  return { exitCode: code, stdout, stderr };
}
