import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { formatBytes, fromJson, objectOf, ToolError } from "../../../core/index.js";
import { textOf } from "../../../expr/values.js";
import { mergeHeaders, payloadOf } from "../../../host/net/headers.js";
import { NetworkError, type WebRequest, type WebResponse } from "../../../host/net/request.js";
import { variable } from "../../../settings/settings.js";
import type { Field, Scope } from "../../../workflow/index.js";
import {
  about,
  compileDuration,
  compileText,
  compileUrl,
  DURATION,
  defineKind,
  FLAG,
  INTEGER,
  idempotencyKeyOf,
  LONGEST_RETRY_AFTER,
  TEXT,
  TEXT_MAP,
} from "../../../workflow/index.js";
import { attemptRequest, type HttpOutcome, retryAfterOf, unlessFailed } from "./failure.js";
import { compileBody, compileConnection, compileHeaders, compileTls } from "./http-request.js";

const CACHE_BYTES = 16_000_000;

type Send = (outgoing: WebRequest, scope: Scope) => Promise<HttpOutcome>;

export const httpClient = defineKind({
  key: "httpClient",
  isUnwatched: () => true,
  description: "Sends an HTTP request.",
  output: "`{statusCode, status, headers, body}`, and `data` if the body is JSON. A status of 400 or more fails.",
  schema: objectOf(["url"], {
    method: about(TEXT, "GET by default."),
    url: about(TEXT, "A value in it is percent-encoded."),
    headers: about(TEXT_MAP, "They beat those of the connection."),
    data: { description: "The body: JSON, unless Content-Type says otherwise." },
    followRedirects: about(FLAG, "True by default."),
    connectionName: about(TEXT, "Takes the login, headers and proxy of `[connections.http.NAME]`."),
    accountName: about(TEXT, "Sends the login of `[identity.accounts.NAME]` as Basic authentication."),
    tls: {
      type: "object",
      properties: {
        insecureSkipVerify: about(FLAG, "Accepts any certificate."),
        caFile: about(TEXT, "A PEM file of the authority to trust."),
        certFile: about(TEXT, "A client certificate, as PEM."),
        keyFile: about(TEXT, "Its key."),
      },
    },
    cache: {
      type: "object",
      properties: {
        key: about(TEXT, "Requests with the same key share a 2xx response. By default it is the whole request."),
        ttl: about(DURATION, "How long a response is kept, in 16 MB of memory; by default until the process ends."),
      },
    },
    retry: objectOf([], {
      maxAttempts: about(INTEGER, "The attempts in all; 1 by default. `timeout` covers them together."),
      backoff: about(DURATION, "The wait, times the attempt's number; 1s by default. A longer `Retry-After` beats it."),
      maxBackoff: about(DURATION, "The longest such wait."),
      retryOn: about(
        { type: "array", items: INTEGER },
        "The statuses to retry, besides a failed connection; by default 429 and all from 500.",
      ),
    }),
  }),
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
      const verb = method(scope).trim().toUpperCase() || "GET";
      // These are the methods that do harm when a resumed run repeats them.
      const needsKey = scope.run.journal?.durable && (verb === "POST" || verb === "PATCH");
      const once = needsKey ? { "idempotency-key": idempotencyKeyOf(scope) } : undefined;
      const headers = mergeHeaders(once, shared, ownHeaders(scope));
      const type = headers["content-type"] ?? "application/json";
      const data = body(scope, type.toLowerCase());
      const outgoing = {
        ...target(scope),
        ...payloadOf(data, data === null ? headers : { ...headers, "content-type": type }),
        method: verb,
        maxBytes: Number(variable(scope.run.services.env, "HTTP_MAX_RESPONSE_BYTES")) || undefined,
        tls: await tls(scope),
        followRedirects,
        proxy,
      };
      const outcome = await send(outgoing, scope);
      return unlessFailed(outcome, outputOf, ["statusCode", "status"], scope);
    };
  },
});

function withRetries({ maxAttempts = 1, retryOn }: { maxAttempts?: number; retryOn?: number[] }, field: Field): Send {
  const backoff = compileDuration(field.at("backoff"));
  const maxBackoff = compileDuration(field.at("maxBackoff"));
  if (maxAttempts < 2 && field.value !== null)
    field.report("warning", "retry has no effect with one attempt. Set its maxAttempts to 2 or more.");
  const isPassing = (status: number): boolean => retryOn?.includes(status) ?? (status === 429 || status >= 500);

  return async (outgoing, scope) => {
    for (let attempt = 1; ; attempt++) {
      const outcome = await attemptRequest(outgoing, scope);
      if (attempt >= maxAttempts || !(outcome instanceof NetworkError || isPassing(outcome.status))) return outcome;
      const asked = (outcome instanceof NetworkError ? 0 : retryAfterOf(outcome)) ?? 0;
      if (asked > LONGEST_RETRY_AFTER) return outcome;
      const waitMs = Math.min((backoff(scope) ?? 1000) * attempt, maxBackoff(scope) ?? Infinity);
      const wait = (): Promise<void> => sleep(Math.max(waitMs, asked), undefined, { signal: scope.call.signal });
      await (asked > 0 && scope.untimed ? scope.untimed(wait) : wait());
    }
  };
}

function withCache(send: Send, field: Field): Send {
  if (field.value === null) return send;
  const name = compileText(field.at("key"));
  const ttl = compileDuration(field.at("ttl"));
  const responses = new LRUCache<string, WebResponse>({ maxSize: CACHE_BYTES });

  return async (outgoing, scope) => {
    const { "idempotency-key": _, ...headers } = outgoing.headers ?? {};
    const key = name(scope) || JSON.stringify([outgoing.method, outgoing.url, headers, outgoing.body]);
    const known = responses.get(key);
    if (known) return known;
    const outcome = await send(outgoing, scope);
    // To the cache, no time to live would mean for ever.
    if (!(outcome instanceof NetworkError) && outcome.status < 300 && ttl(scope) !== 0)
      responses.set(key, outcome, { size: key.length + outcome.body.length, ttl: Math.ceil(ttl(scope) ?? 0) });
    return outcome;
  };
}

async function outputOf(response: WebResponse): Promise<object> {
  if (response.isCut) {
    const limit = formatBytes(response.body.length);
    throw new ToolError(`The response is larger than ${limit}. HANDLOOM_HTTP_MAX_RESPONSE_BYTES raises the limit.`);
  }
  const body = (await import("../content.js")).bodyText(response);
  const data = fromJson(body);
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
