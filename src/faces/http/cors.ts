import { millisecondsOf } from "../../expr/time.js";
import type { Exchange } from "./exchange.js";
import type { ApiSettings } from "./site.js";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"];
const HEADERS = ["Content-Type", "Authorization", "X-Api-Key", "Accept", "X-Requested-With"];

export function createCors(settings: ApiSettings["cors"] = {}): (exchange: Exchange) => void {
  const { allowOrigins = ["*"], allowMethods = METHODS, allowHeaders = HEADERS, exposeHeaders = [] } = settings;
  const isOpenToAll = allowOrigins.includes("*");
  const maxAgeMs = millisecondsOf(settings.maxAge ?? "12h") ?? 0;
  const headers = Object.entries({
    "access-control-allow-methods": allowMethods.join(", "),
    "access-control-allow-headers": allowHeaders.join(", "),
    "access-control-expose-headers": exposeHeaders.join(", "),
    // With `*`, any site could act with a visitor's session.
    "access-control-allow-credentials": settings.allowCredentials && !isOpenToAll ? "true" : "",
    "access-control-max-age": String(Math.floor(maxAgeMs / 1000)),
  }).filter(([, value]) => value);

  return ({ request, response }) => {
    const { origin } = request.headers;
    response.setHeader("vary", "Origin");
    if (!origin || !(isOpenToAll || allowOrigins.includes(origin))) return;
    response.setHeader("access-control-allow-origin", origin);
    for (const [name, value] of headers) response.setHeader(name, value);
  };
}
