import { isRecord, messageOf } from "../../core/index.js";
import { checkLayer } from "../../settings/check.js";
import { table } from "../../settings/fields.js";
import { withDefaults } from "../../settings/layers.js";
import { readSettingsFile } from "../../settings/load.js";
import type { Origin } from "../../settings/normalise.js";
import type { Options } from "../../settings/overrides.js";
import type { Environment, Settings } from "../../settings/settings.js";
import { isTrusted } from "../../settings/trust.js";
import { type McpServerSettings, mcpSettings } from "./settings.js";

type Servers = Record<string, McpServerSettings>;

/** The servers of a `.mcp.json`. Other programs share that file, so a fault in it warns and never stops the start. */
export function readProjectServers(
  path: string,
  settings: Settings,
  { trust, warn }: Pick<Options, "trust"> & Pick<Origin, "warn">,
): Servers {
  const servers: Servers = {};
  try {
    const text = readSettingsFile(path)?.text ?? "";
    const entries = entriesOf(text, settings.env);
    if (entries.length > 0 && !trust && !isTrusted(settings.home, path, text)) {
      warn(`${path} is not trusted, so its servers are ignored. Run: handloom trust`);
      return {};
    }
    for (const [name, entry] of entries.filter(([name]) => !Object.hasOwn(settings.mcp.servers, name))) {
      try {
        Object.assign(
          servers,
          toServer(name, entry, { schema: table(mcpSettings), name: path, env: settings.env, warn }),
        );
      } catch (error) {
        warn(`${messageOf(error)} That server is ignored.`);
      }
    }
  } catch (error) {
    warn(`${path} is ignored: ${messageOf(error)}`);
  }
  return servers;
}

function entriesOf(text: string, env: Environment): [string, unknown][] {
  if (!text.trim()) return [];
  const file: unknown = JSON.parse(text, (_, value) => (typeof value === "string" ? applyDefaults(value, env) : value));
  if (!isRecord(file) || !isRecord(file.mcpServers)) throw new Error('It has no "mcpServers" object.');
  return Object.entries(file.mcpServers);
}

/** Reduces `${VAR:-default}` to the default, or to the plain form that all settings expand. */
function applyDefaults(text: string, env: Environment): string {
  return text.replace(/\$\{(\w+):-([^}]*)\}/g, (_, name, fallback) => (env[name] ? `\${${name}}` : fallback));
}

function toServer(name: string, entry: unknown, origin: Origin): Servers {
  // Other keys mean different things to different clients.
  const { type, command, args, env, url, headers, disabled, sandbox } = isRecord(entry) ? entry : {};
  if (type === "sse") throw new Error(`${origin.name}: ${name} uses the old SSE transport, not Streamable HTTP.`);
  const server = { command, args, env, url, headers, sandbox, enabled: disabled !== true };
  const layer = checkLayer({ mcp: { servers: { [name]: server } } }, origin);
  return (withDefaults(origin.schema, layer) as Settings).mcp.servers;
}
