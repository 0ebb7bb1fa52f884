import { readFile } from "node:fs/promises";
import { ToolError } from "../../core/errors.js";
import { textOf } from "../../expr/values.js";
import { type Headers, mergeHeaders } from "../../host/net/headers.js";
import type { WebRequest } from "../../host/net/request.js";
import { compileText } from "../engine/fields.js";
import { walk } from "../engine/lookup.js";
import type { Scope } from "../engine/scope.js";
import type { Evaluate } from "../engine/template.js";
import type { Field } from "../format/field.js";
import { unknown } from "../format/graph.js";

/** The headers and the proxy of an httpClient's named connection, or the login of its account. */
export function compileConnection(field: Field): Evaluate<Pick<WebRequest, "headers" | "proxy">> {
  // Not interpolated: a request must not choose whose credentials are sent.
  const name = textOf(field.at("connectionName").value);
  const account = textOf(field.at("accountName").value);

  return (scope) => {
    const { workflow, services } = scope.run;
    const login = account ? loginOf(account, scope) : {};
    if (!name) return { headers: login };
    const known = workflow?.config.http ?? new Map(Object.entries(services.host.settings.connections.http));
    const connection = known.get(name);
    if (!connection) throw new ToolError(unknown("HTTP connection", name, known));
    return { headers: mergeHeaders(login, connection.headers, authHeaders(connection.auth)), proxy: connection.proxy };
  };
}

export function compileTls(field: Field): (scope: Scope) => Promise<WebRequest["tls"]> {
  const paths = ["caFile", "certFile", "keyFile"].map((key) => compileText(field.at(key)));
  const insecure = field.at("insecureSkipVerify").value === true ? { rejectUnauthorized: false } : {};

  return async (scope) => {
    const read = async (path: string): Promise<Buffer | undefined> =>
      path ? readFile(await scope.run.services.host.files.locate(path, scope.call)) : undefined;
    const [ca, cert, key] = await Promise.all(paths.map((path) => read(path(scope))));
    return { ca, cert, key, ...insecure };
  };
}

function loginOf(account: string, { run }: Scope): Headers {
  const path = ["identity", "accounts", account];
  const login = walk(run.services.host.settings, path) ?? walk(run.workflow?.config.values, path);
  if (!login) throw new ToolError(`There is no account ${account}. Set it under [identity.accounts].`);
  return authHeaders({ ...login, type: "basic" });
}

function authHeaders({ type = "", username = "", password = "", token = "", key, value = "" }: Headers): Headers {
  switch (type.toLowerCase()) {
    case "":
      return {};
    case "basic":
      return { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` };
    case "bearer":
    case "oauth2":
      return { authorization: `Bearer ${token}` };
    case "api_key":
      return { [key || "x-api-key"]: value };
    default:
      throw new ToolError(`A connection's auth type cannot be ${type}. Use basic, bearer, oauth2 or api_key.`);
  }
}
