// Who may use a server, and how much they may send.

import { timingSafeEqual } from "node:crypto";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import { type HttpContext, type Middleware, Refusal } from "./server.js";

/** Any port, so that a forwarded one works. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Keeps out web pages. Unless `ownPageOnly`, one that is served from this machine may call. */
export function localOnly({ ownPageOnly = false } = {}): Middleware {
  return (c, next) => {
    const { host = "", origin } = c.env.incoming.headers;
    if (!LOOPBACK.test(host)) throw new Refusal(403, "FORBIDDEN", "Address this server as 127.0.0.1 or localhost.");
    const isWelcome = ownPageOnly
      ? origin === `http://${host}`
      : LOOPBACK.test(origin?.replace(/^https?:\/\//, "") ?? "");
    if (origin !== undefined && !isWelcome) throw new Refusal(403, "FORBIDDEN", "Other pages may not use this server.");
    return next();
  };
}

export interface TokenOptions {
  /** No token is needed, but a wrong one is refused. */
  isOpen?: boolean;
  /** It may also come as `?token=`. */
  inLink?: boolean;
  advice?: string;
}

export function requireToken(token: string | undefined, { isOpen, inLink, advice }: TokenOptions = {}): Middleware {
  const expected = Buffer.from(token ?? "");
  return (c, next) => {
    const given = tokenIn(c) ?? (inLink && c.req.query("token"));
    return (token && given ? isToken(given, expected) : isOpen) ? next() : refuseToken(c, advice);
  };
}

/** False where there is no token to have. */
export function hasToken(c: HttpContext, token: string | undefined): boolean {
  return !!token && isToken(tokenIn(c) ?? "", Buffer.from(token));
}

export function refuseToken(
  c: HttpContext,
  advice = "Send the server's token as Authorization: Bearer, or as X-Api-Key.",
): never {
  c.env.outgoing.setHeader("www-authenticate", "Bearer");
  throw new Refusal(401, "UNAUTHORIZED", advice);
}

function tokenIn({ env }: HttpContext): string | undefined {
  const { authorization = "", "x-api-key": key } = env.incoming.headers;
  return /^Bearer +(.+)/i.exec(authorization)?.[1] ?? key?.toString();
}

/** The same work is done for a guess of another length, so that time tells neither the token nor its length. */
function isToken(guess: string, expected: Buffer): boolean {
  const given = Buffer.from(guess, "latin1");
  const isAsLong = given.length === expected.length;
  return timingSafeEqual(isAsLong ? given : expected, expected) && isAsLong;
}

export function tooLarge(maxSize: number): Refusal {
  return new Refusal(413, "REQUEST_TOO_LARGE", `The body is over ${maxSize} bytes. Send a smaller one.`);
}

export function limitBody(maxSize: number): Middleware {
  function onError(): never {
    throw tooLarge(maxSize);
  }
  const limitStream = bodyLimit({ maxSize, onError });
  // Hono's own builds a stream even for a body of known length, which costs more than the rest of a request.
  return (c, next) => {
    const { "content-length": length, "transfer-encoding": isChunked } = c.env.incoming.headers;
    if (isChunked) return limitStream(c, next);
    return Number(length) > maxSize ? onError() : next();
  };
}

/** Lets pages of these origins call. `*` is any, and then never with a visitor's cookies. */
export function allowOrigins(
  origins: string[],
  options: Omit<NonNullable<Parameters<typeof cors>[0]>, "origin">,
): Middleware {
  const isOpenToAll = origins.includes("*");
  const grant = cors({ ...options, origin: (origin) => origin, credentials: options.credentials && !isOpenToAll });
  return (c, next) => {
    const { origin } = c.env.incoming.headers;
    c.env.outgoing.setHeader("vary", "Origin");
    return origin && (isOpenToAll || origins.includes(origin)) ? grant(c, next) : next();
  };
}
