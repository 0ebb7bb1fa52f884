import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";

/** One request and its response. */
export interface Exchange {
  id: string;
  request: IncomingMessage;
  response: ServerResponse;
  method: string;
  /** As it was sent, with its percent escapes. */
  rawPath: string;
  /** With its `?`, or empty. */
  search: string;
}

/** A request that the server turns down. The client is told why. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function splitTarget({ url = "/" }: IncomingMessage): Pick<Exchange, "rawPath" | "search"> {
  const at = url.includes("?") ? url.indexOf("?") : url.length;
  return { rawPath: url.slice(0, at), search: url.slice(at) };
}

export function beginExchange(request: IncomingMessage, response: ServerResponse): Exchange {
  return { id: randomUUID(), request, response, method: request.method ?? "GET", ...splitTarget(request) };
}

export function decodePath(rawPath: string): string {
  try {
    const path = decodeURIComponent(rawPath);
    if (path.startsWith("/") && !path.includes("\0")) return path;
  } catch {
    // Refused below, like any other path that means nothing.
  }
  throw new Refusal(400, "BAD_REQUEST", "The path is not valid. Start it with / and escape it as UTF-8.");
}

export function sendJson({ response }: Exchange, status: number, value: unknown): void {
  const body = JSON.stringify(value);
  response.statusCode = status;
  response.setHeader("content-type", "application/json").end(body);
}

export function sendNotFound({ response }: Exchange): void {
  response.writeHead(404, { "content-type": "text/plain; charset=utf-8" }).end("404 page not found\n");
}

export function sendNotAllowed({ response }: Exchange, methods: string[]): void {
  const headers = { "content-type": "text/plain; charset=utf-8", allow: methods.join(", ") };
  response.writeHead(405, headers).end("Method Not Allowed\n");
}
