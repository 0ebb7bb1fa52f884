import { type Exchange, Refusal } from "../http/exchange.js";
import { createTokenCheck } from "../http/token.js";

/** Any port, so that a forwarded one works. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser itself then refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

/**
 * The token keeps out other users and sandboxed commands; Host and Origin keep out web pages. It is never put in a
 * cookie, which the browser would send to every other port of this host.
 */
export function createGuard(token: string): (exchange: Exchange) => void {
  const checkToken = createTokenCheck(token);
  return ({ request, response, search }) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const { host = "", origin } = request.headers;
    if (!LOOPBACK.test(host)) throw new Refusal(403, "FORBIDDEN", "Open the dashboard as 127.0.0.1 or localhost.");
    if (origin !== undefined && origin !== `http://${host}`)
      throw new Refusal(403, "FORBIDDEN", "Only the dashboard's own page may use it.");
    const inLink = new URLSearchParams(search).get("token");
    if (inLink) request.headers.authorization ??= `Bearer ${inLink}`;
    try {
      checkToken(request, false);
    } catch {
      throw new Refusal(
        401,
        "UNAUTHORIZED",
        "The token is missing or old. Open the link that `handloom dashboard` printed.",
      );
    }
  };
}
