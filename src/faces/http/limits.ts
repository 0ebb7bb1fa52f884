import type { IncomingMessage } from "node:http";
import proxyAddress from "proxy-addr";
import { messageOf, UsageError } from "../../core/errors.js";
import { refuseAsTooLarge } from "./body.js";
import { type Exchange, Refusal } from "./exchange.js";
import type { LimitSettings } from "./site.js";

export interface Limits {
  maxBodyBytes: number;
  addressOf(request: IncomingMessage): string;
  /** Does the work unless the client is too fast, the body too long or the server full. */
  within(exchange: Exchange, work: () => Promise<void>): Promise<void>;
}

const MINUTE = 60_000;
const DEFAULT_BODY_BYTES = 10 * 1024 * 1024;

/** A limit of 0 counts as not set. */
export function createLimits({ trustedProxies = [], rateLimit = {}, ...settings }: LimitSettings): Limits {
  const { requestsPerMinute, burst } = rateLimit;
  const waitFor = requestsPerMinute ? createRateLimit(requestsPerMinute, burst || requestsPerMinute) : undefined;
  const maxBodyBytes = settings.maxBodyBytes || DEFAULT_BODY_BYTES;
  const maxConcurrent = settings.maxConcurrent || Number.POSITIVE_INFINITY;
  const addressOf = createAddressFinder(trustedProxies);
  let running = 0;

  async function within({ request, response }: Exchange, work: () => Promise<void>): Promise<void> {
    const seconds = Math.ceil((waitFor?.(addressOf(request)) ?? 0) / 1000);
    if (seconds > 0) {
      response.setHeader("retry-after", seconds);
      throw new Refusal(429, "RATE_LIMITED", `Too many requests. Try again in ${seconds} s.`);
    }
    if (Number(request.headers["content-length"]) > maxBodyBytes) throw refuseAsTooLarge(request, maxBodyBytes);
    if (running >= maxConcurrent) throw new Refusal(503, "SERVICE_UNAVAILABLE", "The server is full. Try again soon.");
    running++;
    try {
      await work();
    } finally {
      running--;
    }
  }

  return { maxBodyBytes, addressOf, within };
}

function createAddressFinder(trustedProxies: string[]): Limits["addressOf"] {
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
