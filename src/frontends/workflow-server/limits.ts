import type { IncomingMessage } from "node:http";
import proxyAddress from "proxy-addr";
import { MINUTE, messageOf, UsageError } from "../../core/index.js";
import { type Middleware, Refusal } from "../../host/net/server.js";
import { limitBody } from "../../host/net/server-guards.js";
import type { LimitSettings } from "./site.js";

const DEFAULT_BODY_BYTES = 10 * 1024 * 1024;

/** Refuses a client that is too fast, any while the server is full, and a body that is too long. 0 counts as not set. */
export function createLimits({ trustedProxies, rateLimit = {}, ...settings }: LimitSettings): {
  admit: Middleware;
  body: Middleware;
} {
  const { requestsPerMinute, burst } = rateLimit;
  const waitFor = requestsPerMinute ? createRateLimit(requestsPerMinute, burst || requestsPerMinute) : undefined;
  const maxConcurrent = settings.maxConcurrent || Number.POSITIVE_INFINITY;
  const addressOf = createAddressFinder(trustedProxies);
  let running = 0;

  const admit: Middleware = async ({ env }, next) => {
    const seconds = Math.ceil((waitFor?.(addressOf(env.incoming)) ?? 0) / 1000);
    if (seconds > 0) {
      env.outgoing.setHeader("retry-after", seconds);
      throw new Refusal(429, "RATE_LIMITED", `Too many requests. Try again in ${seconds} s.`);
    }
    if (running >= maxConcurrent) throw new Refusal(503, "SERVICE_UNAVAILABLE", "The server is full. Try again soon.");
    running++;
    await next().finally(() => running--);
  };
  return { admit, body: limitBody(settings.maxBodyBytes || DEFAULT_BODY_BYTES) };
}

export function createAddressFinder(trustedProxies: string[] = []): (request: IncomingMessage) => string {
  if (trustedProxies.length === 0) return ({ socket }) => socket.remoteAddress ?? "";
  try {
    const isTrusted = proxyAddress.compile(trustedProxies);
    return (request) => proxyAddress(request, isTrusted);
  } catch (error) {
    throw new UsageError(`trustedProxies: ${messageOf(error)}. List addresses or ranges such as 10.0.0.0/8.`);
  }
}

/** A token bucket for each client, kept as the time when it is full again. Gives the wait in ms, or 0 to go on. */
function createRateLimit(perMinute: number, burst: number): (client: string) => number {
  const cost = MINUTE / perMinute;
  const fullAt = new Map<string, number>();
  let sweepAt = 0;
  return (client) => {
    const now = performance.now();
    if (now > sweepAt) {
      for (const [other, time] of fullAt) if (time < now) fullAt.delete(other);
      sweepAt = now + MINUTE;
    }
    const debt = Math.max((fullAt.get(client) ?? now) - now, 0);
    const wait = Math.max(debt - (burst - 1) * cost, 0);
    if (wait === 0) fullAt.set(client, now + debt + cost);
    return wait;
  };
}
