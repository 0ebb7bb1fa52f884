import { ToolError, toJson, tryJson } from "../../../core/index.js";
import { textOf } from "../../../expr/values.js";
import { FORM, type Headers, mergeHeaders } from "../../../host/net/headers.js";
import type { WebRequest } from "../../../host/net/request.js";
import { walk } from "../../../workflow/engine/lookup.js";
import { unknown } from "../../../workflow/format/graph.js";
import type { Block, Evaluate, Field, Scope } from "../../../workflow/index.js";
import { compileTemplate, compileText, compileValue, encodePart, isCallOf } from "../../../workflow/index.js";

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
      path ? scope.run.services.host.files.readBytes(path, scope.call) : undefined;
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

// The headers and the body of an httpClient, with blocks that stay data.

type Escape = (value: unknown, block: Block, before: string) => string;

const asText: Escape = (value) => textOf(value);
const inCookie: Escape = (value) => textOf(value).replaceAll(";", "%3B");
const inXml: Escape = (value) => textOf(value).replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
const inForm: Escape = (value, block) =>
  isCallOf(block.tree, "urlencode") ? textOf(value) : encodePart(textOf(value));

const inJson: Escape = (value, block, before) => {
  const isInString = before.replace(/\\./gs, "").split('"').length % 2 === 0;
  if (isInString) return JSON.stringify(textOf(value)).slice(1, -1);
  return isCallOf(block.tree, "json", "toJSON") ? textOf(value) : toJson(value);
};

/** A line break, which would start another header, is refused when the request is sent. */
export function compileHeaders(field: Field): Evaluate<Headers> {
  const values = field.entries().map(([name, value]) => [name.toLowerCase(), compileEscaped(value)] as const);
  return (scope) =>
    Object.fromEntries(values.map(([name, fill]) => [name, fill(scope, name === "cookie" ? inCookie : asText)]));
}

/** Text with blocks in it is a document of the content type, and its blocks are escaped as that type needs. */
export function compileBody(field: Field): (scope: Scope, contentType: string) => unknown {
  const text = typeof field.value === "string" ? field.value.trim() : "";
  const isOneBlock = text.lastIndexOf("{{") === 0 && text.endsWith("}}");
  const isDocument = text.includes("{{") && !isOneBlock;
  const fill = isDocument ? compileEscaped(field) : compileValue(field);
  const looksLikeJson = /^(\[|\{(?!\{))/.test(text);

  return (scope, contentType) => {
    if (contentType.startsWith(FORM)) return fill(scope, inForm);
    if (!contentType.includes("json")) return fill(scope, /xml|html/.test(contentType) ? inXml : asText);
    const data = fill(scope, looksLikeJson ? inJson : asText);
    const isJsonAlready =
      typeof data === "string" && (looksLikeJson || (!isDocument && tryJson(data) instanceof Object));
    return typeof data === "string" && !isJsonAlready ? JSON.stringify(data) : data;
  };
}

function compileEscaped(field: Field): (scope: Scope, escaped: Escape) => string {
  const { pieces, whole } = compileTemplate(field);
  return (scope, escaped) =>
    pieces.reduce<string>((text, piece) => {
      if (typeof piece === "string") return text + piece;
      return text + (piece.raw || whole ? asText : escaped)(piece.evaluate(scope), piece, text);
    }, "");
}
