import type { Call } from "../core/tool.js";
import type { Host } from "../host/host.js";
import type { Environment } from "../settings/settings.js";
import type { ExpressionFiles } from "./files.js";

export interface Command {
  /** Shell source. */
  text: string;
  /** Variables to add to the environment. */
  env: Environment;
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
  runCommand(command: Command, call: Call): Promise<CommandResult>;
  files: ExpressionFiles;
  /** Present only while a bot's message is being answered. */
  reply?(text: string, call: Call): Promise<void>;
}
