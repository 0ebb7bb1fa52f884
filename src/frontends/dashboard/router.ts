import { type App, decodePath, methodNotAllowed, Refusal, splitTarget } from "../../host/net/server.js";
import { readBody } from "../../host/net/server-body.js";
import { limitBody } from "../../host/net/server-guards.js";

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
export type RouteTable = Record<string, Record<string, Handler>>;

export function notFound(message: string): never {
  throw new Refusal(404, "NOT_FOUND", message);
}

export function addRoutes(app: App, routes: RouteTable): void {
  for (const [pattern, handlers] of Object.entries(routes)) {
    app.all(pattern.replace("*", ":name"), limitBody(MAX_BODY_BYTES), async (c) => {
      const handle = handlers[c.req.method];
      if (!handle) return methodNotAllowed(c, Object.keys(handlers));
      const { rawPath, search } = splitTarget(c.env.incoming);
      // Hono would pass on a broken escape as it is.
      decodePath(rawPath);
      const { fields: body } = await readBody(c);
      const value = await handle({ name: c.req.param("name") ?? "", query: new URLSearchParams(search), body });
      return value === undefined ? c.body(null, 204) : c.json(value);
    });
  }
}
