import type { Call } from "../core/tool.js";
import type { Environment } from "../settings/settings.js";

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
  env: Environment;
  runCommand(command: Command, call: Call): Promise<CommandResult>;
  /** For `file()`. An expression cannot wait for an answer, so these throw where the gate would ask. */
  files: {
    /** A file's text. Undefined if the path is no file. */
    read(path: string): string | undefined;
    /** The files in a folder, or those that match a glob, in name order. */
    list(pattern: string): string[];
    mimeType(path: string): string;
  };
  /** Present only while a bot's message is being answered. */
  reply?(text: string, call: Call): Promise<void>;
}
