import type { Asker, PermissionMode, Rule, Thinking, Tool, ToolSet } from "../core/index.js";
import { toBoolean } from "../core/index.js";
import type { PRESETS } from "./schema.js";
import type { Environment } from "./settings.js";

/** The command's flags, which are also the library's options. */
export interface Options {
  cwd?: string;
  addDirs?: string[];
  /** The default is `process.env`. */
  env?: Environment;
  agent?: string;
  backend?: string;
  model?: string;
  baseUrl?: string;
  system?: string;
  thinking?: Thinking;
  maxRounds?: number;
  /** Dollars for one turn. */
  maxCost?: number;
  /** A command that must pass before a turn is done. */
  until?: string;
  permission?: PermissionMode;
  preset?: keyof typeof PRESETS;
  toolSet?: ToolSet;
  /** Rules as `TOOL` or `TOOL:PATTERN`. */
  allow?: string[];
  deny?: string[];
  /** More `[network] allow`. */
  allowHosts?: string[];
  /** More `[mcp.servers]`. */
  mcpServers?: Record<string, McpServerOptions>;
  /** Count the project's settings as trusted for this run. */
  trust?: boolean;
  debug?: boolean;
}

export interface McpServerOptions {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  sandbox?: boolean;
  enabled?: boolean;
  tools?: string[];
  idempotent?: boolean | string[];
  timeout?: string;
}

/** One flag or variable: its name, and the settings that it stands for. */
export type Override = [name: string, settings: object];

export const VARIABLES: Record<string, (value: string) => object> = {
  AGENT_BACKEND: (backend) => ({ agent: { backend } }),
  AGENT_MODEL: (model) => ({ agent: { model } }),
  AGENT_BASE_URL: (base_url) => ({ agent: { base_url } }),
  AGENT_PRESET: (preset) => ({ agent: { preset } }),
  PERMISSION_MODE: (permission) => ({ agent: { permission } }),
  LEAN_MODE: (value) => (toBoolean(value) === false ? {} : { agent: { tools: "lean" } }),
  ALLOW_BASH: (enabled) => ({ tools: { bash: { enabled } } }),
  RTK: (rtk) => ({ tools: { bash: { rtk } } }),
  SANDBOX: (mode) => ({ sandbox: { mode } }),
  STORE: (url) => ({ store: { url } }),
  SQL_DB_PATH: (path) => ({ connections: { sql: { default: { url: `sqlite://${path}` } } } }),
};

/** In rising order of precedence. */
export function environmentOverrides(env: Environment): Override[] {
  const ours = Object.entries(VARIABLES).flatMap(([suffix, toSettings]): Override[] => {
    const name = [`HANDLOOM_${suffix}`, `KDEPS_${suffix}`].find((candidate) => env[candidate]);
    return name ? [[name, toSettings(env[name] ?? "")]] : [];
  });
  return env.RTK_DISABLED === "1" ? [...ours, ["RTK_DISABLED", { tools: { bash: { rtk: false } } }]] : ours;
}

/** In rising order of precedence. */
export function flagOverrides(options: Options): Override[] {
  const agent = {
    preset: options.preset,
    permission: options.permission,
    tools: options.toolSet,
    backend: options.backend,
    model: options.model,
    base_url: options.baseUrl,
    system: options.system,
    thinking: options.thinking,
    max_rounds: options.maxRounds,
    max_cost: options.maxCost,
    until: options.until,
  };
  const values = Object.entries(agent)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]): Override => [`--${key.replace("_", "-")}`, { agent: { [key]: value } }]);
  const rules = (["allow", "deny"] as const).flatMap((verdict) =>
    (options[verdict] ?? []).map((text): Override => [`--${verdict}`, { rules: [parseRule(text, verdict)] }]),
  );
  const servers: Override[] = options.mcpServers ? [["mcpServers", { mcp: { servers: options.mcpServers } }]] : [];
  const hosts: Override[] = options.allowHosts ? [["--allow-host", { network: { allow: options.allowHosts } }]] : [];
  return [...values, ...rules, ...hosts, ...servers];
}

/** `TOOL:PATTERN`, or `TOOL(PATTERN)` as other agents write it. */
export function parseRule(text: string, verdict: Rule["verdict"]): Rule {
  const [, tool = text, pattern] = /^([^:(]*)\((.*)\)$/s.exec(text) ?? /^([^:]*):(.*)$/s.exec(text) ?? [];
  return { tool, pattern: pattern?.trim(), verdict };
}

export interface SessionOptions {
  /** Go on with this workspace's newest session. */
  continue?: boolean;
  /** Go on with the session that has this name or id, or an id that starts so. */
  resume?: string;
  /** Go on in a copy of that session, which stays as it was. */
  fork?: boolean;
  /** What to call the session. */
  sessionName?: string;
}

export interface LibraryOptions extends Options {
  /** Answers the gate's and the model's questions. Without it, whatever would ask is denied. */
  onAsk?: Asker;
  /** The caller's own tools. They pass the same pipeline as the built-in ones. */
  tools?: Tool[];
  /** A file or a folder whose workflows become tools. */
  workflows?: string;
}
