import type { Model, ModelReply, ModelRequest } from "../core/model.js";
import type { Call } from "../core/tool.js";
import type { Host } from "../host/host.js";
import type { Environment } from "../settings/settings.js";
import type { ExpressionFiles } from "./files.js";
import type { Config } from "./format/config.js";

export interface Command {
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

/** The model that a file names, and kdeps' settings for its backend. */
export interface WantedModel {
  name?: string;
  llm?: Config["llm"];
}

export interface Answer {
  reply: ModelReply;
  /** The one that answered, which may be the agent's. */
  model: Pick<Model, "backend" | "name">;
}

/** All that a workflow has of the outside world. Whatever takes a `Call` stops when its signal aborts. */
export interface Services {
  host: Host;
  env: Environment;
  /** Through the gate, in the sandbox. */
  runCommand(command: Command, call: Call): Promise<CommandResult>;
  askModel(wanted: WantedModel, request: ModelRequest, call: Call): Promise<Answer>;
  files: ExpressionFiles;
  /** Present only while a bot's message is being answered. */
  reply?(text: string, call: Call): Promise<void>;
}
