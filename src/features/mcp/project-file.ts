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

type Fields = Record<string, unknown>;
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
    const entries = entriesOf(text, settings.env, (key) =>
      warn(`${path}: ${key} means nothing to Handloom, and is ignored.`),
    );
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

function entriesOf(text: string, env: Environment, ignore: (key: string) => void): [string, unknown][] {
  if (!text.trim()) return [];
  const file: unknown = JSON.parse(text, (_, value) => (typeof value === "string" ? applyDefaults(value, env) : value));
  if (!isRecord(file) || !isRecord(file.mcpServers)) throw new Error('It has no "mcpServers" object.');
  for (const key of Object.keys(file)) if (key !== "mcpServers" && key !== "$schema") ignore(key);
  return Object.entries(file.mcpServers);
}

/** Reduces `${VAR:-default}` to the default, or to the plain form that all settings expand. */
function applyDefaults(text: string, env: Environment): string {
  return text.replace(/\$\{(\w+):-([^}]*)\}/g, (_, name, fallback) => (env[name] ? `\${${name}}` : fallback));
}

function toServer(name: string, entry: unknown, origin: Origin): Servers {
  const { type, command, args, cwd, env, url, headers, sandbox, oauth, disabled, enabled, ...others } = isRecord(entry)
    ? entry
    : ({} as Fields);
  if (type === "sse") throw new Error(`${origin.name}: ${name} uses the old SSE transport, not Streamable HTTP.`);
  if (type !== undefined && !/^(stdio|local|http|streamable-?http)$/i.test(String(type)))
    throw new Error(`${origin.name}: ${name} has the type ${type}, and Handloom speaks stdio and http.`);
  const { clientId, clientSecret, clientMetadataUrl, callbackPort, scopes, ...ofLogin } = isRecord(oauth)
    ? oauth
    : ({} as Fields);
  const isEnabled = disabled !== true && enabled !== false;
  const misplaced = Object.entries(url ? { args, cwd, env, sandbox } : { headers, oauth }).flatMap(([key, value]) =>
    value === undefined || /^(\[\]|\{\})$/.test(JSON.stringify(value)) ? [] : key,
  );
  // The others mean different things to different clients, as a timeout in seconds or in milliseconds does.
  const ignored = [...misplaced, ...Object.keys(others), ...Object.keys(ofLogin).map((key) => `oauth.${key}`)];
  if (isEnabled && ignored.length > 0)
    origin.warn(
      `${origin.name}: ${name} has ${ignored.join(", ")}, which Handloom ignores. [mcp.servers.${name}] in its settings takes more.`,
    );
  const login = {
    client_id: clientId,
    client_secret: clientSecret,
    client_metadata_url: clientMetadataUrl,
    redirect_url: callbackPort && `http://localhost:${callbackPort}/callback`,
    scope: scopes && [scopes].flat().join(" "),
  };
  const server = { command, args, cwd, env, url, headers, sandbox, oauth: login, enabled: isEnabled };
  const layer = checkLayer({ mcp: { servers: { [name]: server } } }, origin);
  return (withDefaults(origin.schema, layer) as Settings).mcp.servers;
}
