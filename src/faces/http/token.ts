import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { Refusal } from "./exchange.js";

/** Throws unless the request may go on. An open route needs no token, but refuses a wrong one. */
export type TokenCheck = (request: IncomingMessage, isOpen: boolean) => void;

export function createTokenCheck(token: string | undefined): TokenCheck {
  const expected = Buffer.from(token ?? "");

  /** The same work is done for a guess of another length, so that time tells neither the token nor its length. */
  function isToken(guess: string): boolean {
    const given = Buffer.from(guess, "latin1");
    const isAsLong = given.length === expected.length;
    return timingSafeEqual(isAsLong ? given : expected, expected) && isAsLong;
  }

  return ({ headers }, isOpen) => {
    const given = /^Bearer +(.+)/i.exec(headers.authorization ?? "")?.[1] ?? headers["x-api-key"]?.toString();
    if (token && given ? isToken(given) : isOpen) return;
    throw new Refusal(401, "UNAUTHORIZED", "Send the server's token as Authorization: Bearer, or as X-Api-Key.");
  };
}
