import { readBody } from "../http/body.js";
import { decodePath, type Exchange, Refusal, sendJson, sendNotAllowed } from "../http/exchange.js";

const MAX_BODY_BYTES = 1024 * 1024;

export interface Asked {
  /** The part of the path that stands where the route has `*`. */
  name: string;
  query: URLSearchParams;
  body: Record<string, unknown>;
}

/** Gives what is sent as JSON, or nothing for 204. */
export type Handler = (asked: Asked) => unknown;

/** For each path, a handler for each method. */
export type Routes = Record<string, Record<string, Handler>>;

export function notFound(message: string): never {
  throw new Refusal(404, "NOT_FOUND", message);
}

export async function route(routes: Routes, exchange: Exchange): Promise<void> {
  const { request, response, method, rawPath, search } = exchange;
  for (const [path, handlers] of Object.entries(routes)) {
    const match = new RegExp(`^${path.replace("/*", "(/[^/]+)")}$`).exec(rawPath);
    if (!match) continue;
    const handle = handlers[method];
    if (!handle) return sendNotAllowed(exchange, Object.keys(handlers));
    const { fields } = await readBody(request, MAX_BODY_BYTES);
    const name = decodePath(match[1] ?? "/").slice(1);
    const value = await handle({ name, query: new URLSearchParams(search), body: fields });
    return value === undefined ? void response.writeHead(204).end() : sendJson(exchange, 200, value);
  }
  notFound("There is nothing at this path.");
}
