// How a run's result, or its failure, looks to a client.

import type { ServerResponse } from "node:http";
import { fromJson, isRecord, StoreError, toJson } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import { timeOf } from "../../features/runs/index.js";
import { type HttpContext, Refusal, requestId, splitTarget } from "../../host/net/server.js";
import type { Secrets } from "../../host/secrets/secrets.js";
import { failureOf } from "../../workflow/engine/errors.js";
import { resultOf, type WorkflowResult } from "../../workflow/engine/run.js";

interface Problem {
  status: number;
  error: { code: string; message: string; resourceId?: string; details?: object };
  data?: unknown;
}

const STORE_DOWN = { status: 503, code: "SERVICE_UNAVAILABLE", message: "The store is down. Try again soon." };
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
  if (JSON_TYPE.test(type)) return answerData(c, status, parsed(data));
  if (!outgoing.hasHeader("content-security-policy")) outgoing.setHeader("content-security-policy", NO_SCRIPTS);
  return respond(status, type, textOf(data));
}

export function answerProblem(c: HttpContext, { status, ...problem }: Problem, secrets: Secrets): Response {
  const { rawPath: path } = splitTarget(c.env.incoming);
  const meta = { requestID: requestId(c), timestamp: new Date().toISOString(), path, method: c.req.method };
  secrets.refresh();
  return respond(status, "application/json", toJson(secrets.redactDeep({ success: false, ...problem, meta })));
}

/** A success in the usual envelope. */
export function answerData(c: HttpContext, status: number, data: unknown, success = true): Response {
  const meta = { requestID: requestId(c), timestamp: timeOf(Date.now()) };
  return respond(status, "application/json", toJson({ success, data, meta }));
}

/** What a client gets as the `data` of a result. */
export function dataOf(result: WorkflowResult): unknown {
  return parsed(unwrap(result).data);
}

function respond(status: number, type: string, body: string): Response {
  return new Response([204, 205, 304].includes(status) ? null : body, { status, headers: { "content-type": type } });
}

export function problemOf(cause: unknown): Problem {
  const told = ({ status, code, message }: Omit<Refusal, "name">): Problem => ({ status, error: { code, message } });
  if (cause instanceof Refusal) return told(cause);
  if (cause instanceof StoreError) return told(STORE_DOWN);
  const { status, ...error } = failureOf(cause);
  return { status: checked(status), error };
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
