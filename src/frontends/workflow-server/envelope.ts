// How a run's result, or its failure, looks to a client.

import type { ServerResponse } from "node:http";
import { fromJson, isRecord, PermissionError, StoreError, toJson } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import { type HttpContext, Refusal, requestId, splitTarget } from "../../host/net/server.js";
import type { Secrets } from "../../host/secrets/secrets.js";
import { INTERNAL, WorkflowError } from "../../workflow/engine/errors.js";
import { resultOf, type WorkflowResult } from "../../workflow/engine/run.js";

interface Problem {
  status: number;
  error: { code: string; message: string; resourceId?: string; details?: object };
  data?: unknown;
}

const FORBIDDEN = { status: 403, code: "FORBIDDEN", message: "The server's permission rules do not allow this." };
const STORE_DOWN = { status: 503, code: "SERVICE_UNAVAILABLE", message: "The session store is down. Try again soon." };
/** They say where a response ends, which is the server's business. */
const FRAMING = /^(content-length|transfer-encoding|connection|upgrade|trailer)$/i;
const JSON_TYPE = /^application\/json\b/i;
/** A page that a workflow builds may hold a caller's text, so it runs no script unless its own header says so. */
const NO_SCRIPTS = "script-src 'none'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'";

export function answerResult(c: HttpContext, outer: WorkflowResult, secrets: Secrets): Response {
  const { outgoing } = c.env;
  const { data, success, statusCode, headers } = unwrap(outer);
  const status = checked(statusCode ?? (success ? 200 : 500));
  if (headers) setHeaders(outgoing, headers);
  if (!success) {
    const error = { code: "RESOURCE_FAILED", message: "The workflow reported a failure." };
    return answerProblem(c, { status, error, data }, secrets);
  }
  const type = String(outgoing.getHeader("content-type") ?? "application/json");
  if (JSON_TYPE.test(type)) {
    const meta = { requestID: requestId(c), timestamp: new Date().toISOString() };
    return respond(status, "application/json", toJson({ success, data: parsed(data), meta }));
  }
  if (!outgoing.hasHeader("content-security-policy")) outgoing.setHeader("content-security-policy", NO_SCRIPTS);
  return respond(status, type, textOf(data));
}

export function answerProblem(c: HttpContext, { status, ...problem }: Problem, secrets: Secrets): Response {
  const { rawPath: path } = splitTarget(c.env.incoming);
  const meta = { requestID: requestId(c), timestamp: new Date().toISOString(), path, method: c.req.method };
  secrets.refresh();
  return respond(status, "application/json", toJson(secrets.redactDeep({ success: false, ...problem, meta })));
}

function respond(status: number, type: string, body: string): Response {
  return new Response([204, 205, 304].includes(status) ? null : body, { status, headers: { "content-type": type } });
}

/** A client learns only what was written for it. The rest of an error may tell of commands, paths and queries. */
export function problemOf(cause: unknown): Problem {
  const told = ({ status, code, message }: Omit<Refusal, "name">): Problem => ({ status, error: { code, message } });
  if (cause instanceof Refusal) return told(cause);
  if (cause instanceof PermissionError) return told(FORBIDDEN);
  if (cause instanceof StoreError) return told(STORE_DOWN);
  if (!(cause instanceof WorkflowError)) return told(INTERNAL);
  const { status, ...error } = cause.failure;
  return { status: checked(status), error: { ...error, resourceId: cause.resourceId } };
}

/** A response that passes on another resource's response is read as an envelope again. */
function unwrap(outer: WorkflowResult): WorkflowResult {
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
  return typeof data === "string" && /^\s*[[{]/.test(data) ? (fromJson(data) ?? data) : data;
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
