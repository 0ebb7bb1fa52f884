import { ToolError } from "../../core/errors.js";
import type { McpServerSettings } from "../../settings/schema.js";
import type { Settings } from "../../settings/settings.js";
import type { McpTarget } from "./link.js";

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
