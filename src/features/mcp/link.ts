import type { Transport } from "@modelcontextprotocol/client";
import { ToolError } from "../../core/index.js";
import type { Program } from "../../host/processes/companion.js";
import type { Settings } from "../../settings/settings.js";
import type { McpServerSettings } from "./settings.js";

/** A program with its whole environment, as `shell.confine` gives it. */
export interface StdioTarget extends Program {
  cwd: string;
}

export interface HttpTarget {
  url: string;
  headers?: Record<string, string>;
}

export type McpTarget = StdioTarget | HttpTarget;

/** What a connection needs to know about either transport. */
export interface Link {
  transport: Transport;
  /** A failure in words for the user, with whatever else is known of its cause. */
  explain(error: unknown): string;
  /** Tells the server that the client is leaving. */
  leave(): Promise<void>;
  /** Ends what is left after that. */
  end?(): Promise<void>;
}

/** The message of the error that a link gives in place of an answer that will never come. */
export const BROKE_OFF = "Its answer broke off";

/** Set for every stdio server. A Handloom that finds it starts no servers, so one that lists itself makes no chain. */
export const NESTED = "HANDLOOM_MCP_NESTED";

/** What any program needs to run and to reach the network. Keys are not among them. */
const INHERITED = [
  /^(HOME|PATH|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+)$/,
  /^(https?|all|no)_proxy$/i,
  /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|SSL_CERT_DIR)$/,
];

/** A server of the user's settings. It is the user's own program, so it is not confined. */
export function targetOf({ command, args, env, url, headers }: McpServerSettings, settings: Settings): McpTarget {
  if (url && !command) return { url, headers };
  if (url || !command) throw new ToolError("Give it either a command or a url.");
  const inherited = Object.entries(settings.env).filter(([name]) => INHERITED.some((pattern) => pattern.test(name)));
  return { argv: [command, ...args], env: { ...Object.fromEntries(inherited), ...env }, cwd: settings.cwd };
}
