import type { IncomingMessage } from "node:http";
import proxyAddress from "proxy-addr";
import { MINUTE, messageOf, UsageError } from "../../core/index.js";
import { type HttpContext, Refusal } from "../../host/net/server.js";
import type { LimitSettings } from "./site.js";

const DEFAULT_BODY_BYTES = 10 * 1024 * 1024;

export interface Limits {
  maxBodyBytes: number;
  /** Refuses a client that is too fast. */
  throttle(c: HttpContext): void;
  /** Refuses while the server is full, and else gives the way to free the slot. */
  takeSlot(options?: { evenIfFull: boolean }): () => void;
  running(): number;
}

/** 0 counts as not set. */
export function createLimits({ trustedProxies, rateLimit = {}, ...settings }: LimitSettings): Limits {
  const { requestsPerMinute, burst } = rateLimit;
  const waitFor = requestsPerMinute ? createRateLimit(requestsPerMinute, burst || requestsPerMinute) : undefined;
  const maxConcurrent = settings.maxConcurrent || Number.POSITIVE_INFINITY;
  const addressOf = createAddressFinder(trustedProxies);
  let running = 0;
  const free = (): void => void running--;

  return {
    maxBodyBytes: settings.maxBodyBytes || DEFAULT_BODY_BYTES,
    throttle({ env }) {
      const seconds = Math.ceil((waitFor?.(addressOf(env.incoming)) ?? 0) / 1000);
      if (seconds === 0) return;
      env.outgoing.setHeader("retry-after", seconds);
      throw new Refusal(429, "RATE_LIMITED", `Too many requests. Try again in ${seconds} s.`);
    },
    takeSlot(options) {
      if (running >= maxConcurrent && !options?.evenIfFull)
        throw new Refusal(503, "SERVICE_UNAVAILABLE", "The server is full. Try again soon.");
      running++;
      return free;
    },
    running: () => running,
  };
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
