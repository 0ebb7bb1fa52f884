// How a run's result, or its failure, looks to a client.
import type { ServerResponse } from "node:http";
import { PermissionError, StoreError } from "../../core/errors.js";
import { isRecord, tryJson } from "../../core/schema.js";
import { textOf } from "../../expr/values.js";
import type { Secrets } from "../../host/secrets/secrets.js";
import { WorkflowError } from "../../workflow/engine/errors.js";
import { type Result, resultOf } from "../../workflow/engine/run.js";
import { type Exchange, Refusal, sendJson } from "./exchange.js";

interface Problem {
  status: number;
  error: { code: string; message: string; resourceId?: string; details?: object };
  data?: unknown;
}

/** They say where a response ends, which is the server's business. */
const FRAMING = /^(content-length|transfer-encoding|connection|upgrade|trailer)$/i;
const JSON_TYPE = /^application\/json\b/i;
/** A page that a workflow builds may hold a caller's text, so it runs no script unless its own header says so. */
const NO_SCRIPTS = "script-src 'none'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'";

export function sendResult(exchange: Exchange, outer: Result, secrets: Secrets): void {
  const { response, id } = exchange;
  const { data, success, statusCode, headers } = unwrap(outer);
  const status = checked(statusCode ?? (success ? 200 : 500));
  if (headers) setHeaders(response, headers);
  if (!success) {
    const error = { code: "RESOURCE_FAILED", message: "The workflow reported a failure." };
    sendProblem(exchange, { status, error, data }, secrets);
  } else if (JSON_TYPE.test(String(response.getHeader("content-type") ?? "application/json"))) {
    const meta = { requestID: id, timestamp: new Date().toISOString() };
    sendJson(exchange, status, { success, data: parsed(data), meta });
  } else {
    if (!response.hasHeader("content-security-policy")) response.setHeader("content-security-policy", NO_SCRIPTS);
    response.statusCode = status;
    response.end(textOf(data));
  }
}

export function sendProblem(exchange: Exchange, { status, ...problem }: Problem, secrets: Secrets): void {
  const { id, rawPath, method } = exchange;
  const meta = { requestID: id, timestamp: new Date().toISOString(), path: rawPath, method };
  secrets.refresh();
  sendJson(exchange, status, secrets.redactDeep({ success: false, ...problem, meta }));
}

/** A client learns only what was written for it. The rest of an error may tell of commands, paths and queries. */
export function problemOf(cause: unknown): Problem {
  if (cause instanceof Refusal) return { status: cause.status, error: { code: cause.code, message: cause.message } };
  if (cause instanceof PermissionError)
    return { status: 403, error: { code: "FORBIDDEN", message: "The server's permission rules do not allow this." } };
  if (cause instanceof StoreError)
    return {
      status: 503,
      error: { code: "SERVICE_UNAVAILABLE", message: "The session store is down. Try again soon." },
    };
  if (!(cause instanceof WorkflowError))
    return { status: 500, error: { code: "INTERNAL_ERROR", message: "Internal server error" } };
  const { status, ...error } = cause.failure;
  return { status: checked(status), error: { ...error, resourceId: cause.resourceId } };
}

/** A response that passes on another resource's response is read as an envelope again. */
function unwrap(outer: Result): Result {
  if (!isRecord(outer.data) || !("success" in outer.data)) return outer;
  const inner = resultOf(outer.data);
  return {
    data: inner.data,
    success: outer.success && outer.data.success !== false,
    statusCode: outer.statusCode ?? inner.statusCode,
    headers: { ...inner.headers, ...outer.headers },
  };
}

function parsed(data: unknown): unknown {
  return typeof data === "string" && /^\s*[[{]/.test(data) ? (tryJson(data) ?? data) : data;
}

function checked(status: number): number {
  return Number.isInteger(status) && status >= 200 && status <= 599 ? status : 500;
}

/** Whatever is not printable ASCII is percent-encoded, so that a value can neither end its header nor fail it. */
function setHeaders(response: ServerResponse, headers: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(headers).filter(([name]) => !FRAMING.test(name))) {
    const text = textOf(value).replace(/[^ -~]+/g, (run) => encodeURIComponent(Buffer.from(run).toString()));
    if (name.toLowerCase() === "set-cookie") response.appendHeader(name, text);
    else response.setHeader(name, text);
  }
}
