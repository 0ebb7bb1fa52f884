import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, toBoolean } from "../../core/index.js";
import { isMap, memberOf, textOf } from "../../expr/values.js";
import { type Environment, type Settings, variable } from "../../settings/settings.js";
import type { Config } from "../definitions.js";
import { type Fault, refuse } from "./field.js";
import type { Loader } from "./loader.js";
import { parseYaml, readText } from "./yaml.js";

type Table = Record<string, unknown>;

const CONNECTION_VARIABLE =
  /^(?:KDEPS|HANDLOOM)_(SQL|HTTP|SEARCH|SMTP|IMAP)_CONNECTIONS_(.+?)_(CONNECTION|PROXY|API_?KEY|AUTH_(?:TYPE|USERNAME|PASSWORD|TOKEN|KEY|VALUE)|HOST|PORT|USERNAME|PASSWORD|TLS)$/;

export function readConfig({ env, cwd, userHome }: Settings, faults: Fault[]): unknown {
  const file = resolve(cwd, variable(env, "CONFIG_PATH") ?? join(userHome, ".kdeps", "config.yaml"));
  try {
    return existsSync(file) ? parseYaml(readText(file), file, faults)?.value : undefined;
  } catch (error) {
    return refuse(file, messageOf(error), { faults });
  }
}

export function configFor(workflow: string, { config, settings: { env, connections } }: Loader): Config {
  const layers = [memberOf(memberOf(config, "agents"), workflow), ...connectionVariables(env)];
  const values = layers.map(tableOf).reduce(overlay, tableOf(config));
  const section = <Entry>(key: string, read: (entry: Table) => Entry): [string, Entry][] =>
    Object.entries(tableOf(values[key])).map(([name, entry]) => [name, read(tableOf(entry))]);

  const sql = section("sql_connections", (entry) => ({ url: textOf(entry.connection) }));
  const http = section("http_connections", ({ auth, headers, proxy }) => {
    return { auth: textsOf(auth), headers: textsOf(headers), proxy: textOf(proxy) || undefined };
  });
  // kdeps' manual writes these as "${SMTP_HOST}".
  const expanded = (value: unknown): string => textOf(value).replace(/\$\{(\w+)\}/g, (_, name) => env[name] ?? "");
  const mail = (key: "smtp" | "imap"): Config["smtp"] => {
    const theirs = section(`${key}_connections`, ({ host, port, username, password, tls }) => ({
      host: expanded(host),
      port: Number(expanded(port)) || undefined,
      username: expanded(username),
      password: expanded(password),
      tls: toBoolean(tls),
    }));
    return new Map([...theirs, ...Object.entries(connections[key])]);
  };
  return {
    values,
    smtp: mail("smtp"),
    imap: mail("imap"),
    sql: new Map([...sql, ...Object.entries(connections.sql)]),
    http: new Map([...http, ...Object.entries(connections.http)]),
    search: new Map(section("search_connections", (entry) => ({ apiKey: textOf(entry.apiKey) }))),
    llm: llmSettings(tableOf(values.llm), env),
    apiToken: variable(env, "API_AUTH_TOKEN") ?? (textOf(values.api_auth_token) || undefined),
  };
}

function llmSettings(llm: Table, env: Environment): Config["llm"] {
  const text = (key: string): string | undefined => textOf(memberOf(llm, key)) || undefined;
  const backend = variable(env, "DEFAULT_BACKEND") ?? text("backend");
  const listed = [llm.models ?? []].flat().map((model) => textOf(isMap(model) ? model.model : model));
  return {
    backend,
    baseUrl:
      variable(env, "LLM_BASE_URL") ?? text("base_url") ?? (backend === "ollama" ? text("ollama_host") : undefined),
    models: variable(env, "LLM_MODELS")?.split(/\s*,\s*/) ?? listed,
    apiKey: text(`${backend}_api_key`),
  };
}

/** Each variable that sets a connection's field, as the piece of config.yaml that it stands for. */
function connectionVariables(env: Environment): Table[] {
  return Object.entries(env).flatMap(([key, value]) => {
    const [, kind, name = "", field = ""] = (CONNECTION_VARIABLE.exec(key) ?? []).map((part) => part.toLowerCase());
    if (!kind || !value) return [];
    const plain = { [field.startsWith("api") ? "apiKey" : field]: value };
    const entry = field.startsWith("auth_") ? { auth: { [field.slice("auth_".length)]: value } } : plain;
    return [{ [`${kind}_connections`]: { [name]: entry } }];
  });
}

function overlay(base: Table, top: Table): Table {
  const changes = Object.entries(top).map(([key, value]) => {
    return [key, isMap(value) ? overlay(tableOf(memberOf(base, key)), value) : value];
  });
  return { ...base, ...Object.fromEntries(changes) };
}

function tableOf(value: unknown): Table {
  return isMap(value) ? value : {};
}

function textsOf(value: unknown): Record<string, string> {
  return Object.fromEntries(Object.entries(tableOf(value)).map(([key, text]) => [key, textOf(text)]));
}
