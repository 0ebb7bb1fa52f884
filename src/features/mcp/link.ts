import { basename, resolve } from "node:path";
import type { Transport } from "@modelcontextprotocol/client";
import { formatBytes, quote, ToolError } from "../../core/index.js";
import { targetOf as targetAt } from "../../host/files/paths.js";
import type { Host } from "../../host/host.js";
import type { Program } from "../../host/processes/companion.js";
import type { ConfinedProgram } from "../../host/shell/types.js";
import { expandTilde } from "../../settings/settings.js";
import type { McpServerSettings } from "./settings.js";

/** A program with its whole environment, as `shell.confine` gives it. */
export interface StdioTarget extends Program, Partial<Pick<ConfinedProgram, "newArgv">> {
  cwd: string;
}

export interface HttpTarget {
  url: string;
  headers?: Record<string, string>;
  oauth?: McpServerSettings["oauth"];
}

export type McpTarget = StdioTarget | HttpTarget;

/** What a connection needs to know about either transport. */
export interface Link {
  transport: Transport;
  /** A failure in words for the user, with whatever else is known of its cause. */
  explain(error: unknown): string;
  /** Tells the server that the client is leaving. */
  leave(): Promise<void>;
}

export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
export const TOO_LARGE = `It sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}. Ask it for less.`;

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

/** A server of the user's settings. It is confined if a model could have written its code. */
export async function targetOf(
  { command, args, env, url, headers, sandbox, oauth, cwd: folder = "." }: McpServerSettings,
  host: Host,
): Promise<McpTarget> {
  if (url && !command) return { url, headers, oauth };
  if (url || !command) throw new ToolError("Give it either a command or a url.");
  const { home, userHome } = host.settings;
  const cwd = host.paths.resolve(folder);
  if (!targetAt(cwd)?.isDirectory()) throw new ToolError(`Its cwd, ${cwd}, is not a folder.`);
  // Its command's paths start there.
  const paths = {
    ...host.paths,
    resolve: (name: string) => host.paths.resolve(resolve(cwd, expandTilde(name, userHome))),
  };
  const there = { ...host, paths, settings: { ...host.settings, cwd } };
  const line = [command, ...args].map(quote).join(" ");
  const isConfined =
    sandbox ?? (await (await import("../../host/shell/project-code.js")).findProjectCode(there, line)).isNamed;
  const inherited = Object.entries(host.settings.env).filter(([name]) =>
    INHERITED.some((pattern) => pattern.test(name)),
  );
  const own = Object.fromEntries(inherited);
  if (isConfined) {
    // The sandbox sets some of the user's variables anew, such as the proxy's, and those stay.
    const { env: all, ...program } = await host.shell.confine(["/bin/sh", "-c", `exec ${line}`], { cwd, env });
    const added = Object.entries(all).filter(([name, value]) => value !== host.settings.env[name] || name in env);
    return { ...program, env: { ...own, ...Object.fromEntries(added) }, cwd };
  }
  // npx would take its settings and packages from the working folder.
  const apart = basename(command) === "npx" && sandbox === undefined ? ["--prefix", home] : [];
  return { argv: [command, ...apart, ...args], env: { ...own, ...env }, cwd };
}
