import type { IncomingMessage } from "node:http";
import proxyAddress from "proxy-addr";
import { MINUTE, messageOf, UsageError } from "../../core/index.js";
import { type HttpContext, Refusal } from "../../host/net/server.js";
import type { LimitSettings } from "./site.js";

const DEFAULT_BODY_BYTES = 10 * 1024 * 1024;
/** A client of a public route could otherwise fill the disk. */
export const MAX_QUEUED = 10_000;
const RECOUNT_MS = 1000;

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
      const limit = `the limit is ${requestsPerMinute} a minute`;
      throw new Refusal(429, "RATE_LIMITED", `Too many requests: ${limit}. Try again in ${seconds} s.`);
    },
    takeSlot(options) {
      if (running >= maxConcurrent && !options?.evenIfFull)
        throw new Refusal(
          503,
          "SERVICE_UNAVAILABLE",
          `The server is full: it runs ${maxConcurrent} at once. Try again soon.`,
        );
      running++;
      return free;
    },
    running: () => running,
  };
}

/** Refuses a run while the queue is full. To `count` reads all of it, so between counts each request is added here. */
export function limitQueue(count: () => Promise<number>): () => Promise<void> {
  let tally: { at: number; counted: Promise<number>; added: number } | undefined;
  return async () => {
    const now = performance.now();
    if (!tally || now - tally.at > RECOUNT_MS) tally = { at: now, counted: count(), added: 0 };
    const [{ counted }, earlier] = [tally, tally.added++];
    const queued = await counted.catch((error) => {
      tally = undefined;
      throw error;
    });
    if (queued + earlier >= MAX_QUEUED)
      throw new Refusal(503, "SERVICE_UNAVAILABLE", `The queue is full: it holds ${MAX_QUEUED} runs. Try again later.`);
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
