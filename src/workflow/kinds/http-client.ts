import { setTimeout as sleep } from "node:timers/promises";
import { ToolError } from "../../core/errors.js";
import { tryJson } from "../../core/schema.js";
import { formatBytes } from "../../core/text.js";
import { textOf } from "../../expr/values.js";
import { mergeHeaders } from "../../host/net/headers.js";
import { NetworkError, request, type WebRequest, type WebResponse } from "../../host/net/request.js";
import { createCache } from "../../services/web/cache.js";
import { payloadOf } from "../../services/web/payload.js";
import { variable } from "../../settings/settings.js";
import { compileDuration, compileText } from "../engine/fields.js";
import type { Scope } from "../engine/scope.js";
import type { Field } from "../format/field.js";
import { DURATION, FLAG, INTEGER, TEXT, TEXT_MAP } from "../format/schemas.js";
import { compileConnection, compileTls } from "./http-client-connection.js";
import { compileBody, compileHeaders } from "./http-client-payload.js";
import { compileUrl } from "./http-client-url.js";
import { defineKind } from "./kind.js";

const CACHE_BYTES = 16_000_000;

type Outcome = WebResponse | NetworkError;
type Send = (outgoing: WebRequest, scope: Scope) => Promise<Outcome>;

export const httpClient = defineKind({
  key: "httpClient",
  schema: {
    type: "object",
    description: "Sends an HTTP request.",
    properties: {
      method: TEXT,
      url: TEXT,
      headers: TEXT_MAP,
      data: { description: "The body: JSON, unless Content-Type says otherwise." },
      followRedirects: FLAG,
      connectionName: TEXT,
      accountName: TEXT,
      tls: { type: "object", properties: { insecureSkipVerify: FLAG, caFile: TEXT, certFile: TEXT, keyFile: TEXT } },
      cache: { type: "object", properties: { key: TEXT, ttl: DURATION } },
      retry: {
        type: "object",
        properties: {
          maxAttempts: INTEGER,
          backoff: DURATION,
          maxBackoff: DURATION,
          retryOn: { type: "array", items: INTEGER },
        },
      },
    },
    required: ["url"],
  },
  timeout: { ms: 30_000, variable: "HTTP_TIMEOUT" },

  compile({ followRedirects, retry = {} }, field) {
    const method = compileText(field.at("method"));
    const target = compileUrl(field.at("url"));
    const ownHeaders = compileHeaders(field.at("headers"));
    const body = compileBody(field.at("data"));
    const connection = compileConnection(field);
    const tls = compileTls(field.at("tls"));
    const send = withCache(withRetries(retry, field.at("retry")), field.at("cache"));

    return async (scope) => {
      const { headers: shared, proxy } = connection(scope);
      const headers = mergeHeaders(shared, ownHeaders(scope));
      const type = headers["content-type"] ?? "application/json";
      const data = body(scope, type.toLowerCase());
      const outgoing = {
        ...target(scope),
        ...payloadOf(data, data === null ? headers : { ...headers, "content-type": type }),
        method: method(scope).trim().toUpperCase() || "GET",
        maxBytes: Number(variable(scope.run.services.env, "HTTP_MAX_RESPONSE_BYTES")) || undefined,
        tls: await tls(scope),
        followRedirects,
        proxy,
      };
      const outcome = await send(outgoing, scope);
      // The format makes a server that cannot be reached an output, not a failure.
      return outcome instanceof NetworkError ? { error: outcome.message } : outputOf(outcome);
    };
  },
});

function withRetries({ maxAttempts = 1, retryOn }: { maxAttempts?: number; retryOn?: number[] }, field: Field): Send {
  const backoff = compileDuration(field.at("backoff"));
  const maxBackoff = compileDuration(field.at("maxBackoff"));
  const isPassing = (status: number): boolean => retryOn?.includes(status) ?? (status === 429 || status >= 500);

  return async (outgoing, scope) => {
    for (let attempt = 1; ; attempt++) {
      const outcome = await request(outgoing, scope.run.services.host.settings, scope.call).catch((error) => {
        if (error instanceof NetworkError) return error;
        throw error;
      });
      if (attempt >= maxAttempts || !(outcome instanceof NetworkError || isPassing(outcome.status))) return outcome;
      const waitMs = Math.min((backoff(scope) ?? 1000) * attempt, maxBackoff(scope) ?? Infinity);
      await sleep(waitMs, undefined, { signal: scope.call.signal });
    }
  };
}

function withCache(send: Send, field: Field): Send {
  if (field.value === null) return send;
  const name = compileText(field.at("key"));
  const ttl = compileDuration(field.at("ttl"));
  const responses = createCache<WebResponse>(CACHE_BYTES);

  return async (outgoing, scope) => {
    const key = name(scope) || JSON.stringify([outgoing.method, outgoing.url, outgoing.headers, outgoing.body]);
    const known = responses.get(key);
    if (known) return known;
    const outcome = await send(outgoing, scope);
    if (!(outcome instanceof NetworkError) && outcome.status < 300)
      responses.set(key, outcome, { size: outcome.body.length, ttlMs: ttl(scope) });
    return outcome;
  };
}

async function outputOf(response: WebResponse): Promise<object> {
  if (response.isCut) {
    const limit = formatBytes(response.body.length);
    throw new ToolError(`The response is larger than ${limit}. HANDLOOM_HTTP_MAX_RESPONSE_BYTES raises the limit.`);
  }
  const body = (await import("../../services/web/content.js")).bodyText(response);
  const data = tryJson(body);
  // Workflows read headers under the names that Go gives them, such as `Content-Type`.
  const headers = Object.entries(response.headers).map(([name, value]) => [
    name.replace(/(^|-)\w/g, (first) => first.toUpperCase()),
    textOf([value].flat()[0]),
  ]);
  return {
    statusCode: response.status,
    status: response.statusLine,
    headers: Object.fromEntries(headers),
    body,
    ...(data !== undefined && { data }),
  };
}
