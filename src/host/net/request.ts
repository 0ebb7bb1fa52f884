import type { IncomingHttpHeaders } from "node:http";
import {
  type Call,
  codeOf,
  formatDuration,
  HandloomError,
  type HostOpening,
  messageOf,
  summarise,
  ToolError,
  unlessAborted,
} from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { forTheWire, type Headers, mergeHeaders, withoutCredentials } from "./headers.js";
import { hostPortOf, isInner } from "./hosts.js";
import { sendHttp } from "./http.js";
import { proxyFor } from "./proxy.js";

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface WebRequest {
  url: string;
  method?: string;
  headers?: Headers;
  body?: string | Uint8Array;
  /** The user or a workflow's author chose the URL's origin, so it may be private. Where it redirects to may not. */
  isTrusted?: boolean;
  /** Its URL follows from one that has passed the gate, as that of robots.txt does. */
  isImplied?: boolean;
  /** A model wrote headers, which can carry data as a body does. */
  hasOwnHeaders?: boolean;
  /** For all redirects and the body together. */
  timeoutMs?: number;
  /** After decompression. The default is `[web.fetch] max_size_bytes`. */
  maxBytes?: number;
  followRedirects?: boolean;
  proxy?: string;
  tls?: { rejectUnauthorized?: boolean; ca?: Buffer; cert?: Buffer; key?: Buffer };
  /** Sees each URL that the gate has passed, and may refuse it. */
  check?(url: URL): Promise<void>;
}

export interface WebResponse {
  /** After redirects. */
  url: URL;
  status: number;
  /** Such as `404 Not Found`. */
  statusLine: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** There was more than `maxBytes`. */
  isCut: boolean;
}

type Hop = WebRequest & { opening?: HostOpening };

/** No answer came. Unlike a refusal of ours, it may be worth another try. */
export class NetworkError extends ToolError {}

/** The way to the web for all that a model causes. Each URL on the way passes the gate's rules and the address guard. */
export async function request(first: WebRequest, settings: Settings, call: Call): Promise<WebResponse> {
  const { user_agent } = settings.web.fetch;
  const usual = { accept: "*/*", "accept-encoding": "gzip, br", ...(user_agent && { "user-agent": user_agent }) };
  let hop: WebRequest = { method: "GET", ...first, headers: mergeHeaders(usual, first.headers) };
  // Not a deadline, since the time that the user takes to answer the gate does not count.
  let spentMs = 0;

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const url = parseUrl(hop.url);
    await call.authorize({ url: url.href });
    const isRead = /^(GET|HEAD)$/.test(hop.method ?? "") && !hop.body && !first.hasOwnHeaders;
    const via = redirects > 0 ? first.url : undefined;
    // A redirect from a host that the user or an author chose was not composed by a model.
    const isOpen = hop.isTrusted || (settings.tools.web.allow_private_hosts && isInner(hostPortOf(url)));
    const opening = isOpen
      ? "listed"
      : await call.reach(url.href, { by: "tool", isRead, via, isChosen: first.isTrusted || first.isImplied });
    await hop.check?.(url);
    const began = performance.now();
    const response = await sendInTime(url, { ...hop, opening }, spentMs, settings, call);
    spentMs += performance.now() - began;
    if (!isFollowed(response, hop)) return response;
    hop = redirected(hop, response);
  }
  throw new NetworkError(`${new URL(first.url).host} redirected more than ${MAX_REDIRECTS} times.`);
}

function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  // A query may hold a key.
  const shown = summarise(text.replace(/\?.*/s, ""), 100);
  throw new ToolError(`"${shown}" is not an http:// or https:// URL, and no other kind is fetched.`);
}

function isFollowed({ status, headers }: Pick<WebResponse, "status" | "headers">, hop: WebRequest): boolean {
  return hop.followRedirects !== false && REDIRECTS.includes(status) && Boolean(headers.location);
}

function redirected(hop: WebRequest, { url, status, headers: { location = "" } }: WebResponse): WebRequest {
  const target = parseUrl(Buffer.from(location, "latin1").toString(), url);
  const next = { ...hop, url: target.href };
  if ((status === 303 && hop.method !== "HEAD") || (status < 303 && hop.method === "POST")) {
    const { "content-type": _, ...headers } = hop.headers ?? {};
    Object.assign(next, { method: "GET", body: undefined, headers });
  }
  if (target.origin === url.origin) return next;
  return { ...next, isTrusted: false, headers: withoutCredentials(next.headers ?? {}), tls: { ca: hop.tls?.ca } };
}

/** Its errors name only the host, since the rest of a URL may hold a key. */
async function sendInTime(url: URL, hop: Hop, spentMs: number, settings: Settings, call: Call): Promise<WebResponse> {
  const { timeoutMs } = hop;
  const stop = new AbortController();
  const timer = timeoutMs ? setTimeout(() => stop.abort(), Math.max(timeoutMs - spentMs, 1)) : undefined;
  const signal = AbortSignal.any([call.signal, stop.signal]);
  try {
    // Resolving a name cannot be cancelled, only left behind.
    return await unlessAborted(send(url, hop, settings, signal), signal);
  } catch (error) {
    call.signal.throwIfAborted();
    if (error instanceof HandloomError) throw error;
    if (stop.signal.aborted) throw new NetworkError(`${url.host} timed out after ${formatDuration(timeoutMs ?? 0)}.`);
    if (codeOf(error) === "HPE_HEADER_OVERFLOW") throw new NetworkError(`${url.host} sent over 16 KiB of headers.`);
    const cause = messageOf(error).trim() || codeOf(error);
    throw new NetworkError(`The request to ${url.host} failed (${cause}). Check the address, or try again later.`);
  } finally {
    clearTimeout(timer);
  }
}

async function send(url: URL, hop: Hop, settings: Settings, signal: AbortSignal): Promise<WebResponse> {
  const [{ guardOpened }, { readBody }] = await Promise.all([import("./guard.js"), import("./body.js")]);
  const { env } = settings;
  const body = hop.body === undefined ? undefined : Buffer.from(hop.body);
  // Node leaves the length out for GET and DELETE, and a server would then read the body as a second request.
  const headers = { ...forTheWire(hop.headers ?? {}), ...(body && { "content-length": `${body.length}` }) };
  const proxy = hop.proxy ?? proxyFor(url, env);
  const pinned =
    hop.opening === "listed" || settings.tools.web.allow_private_hosts
      ? {}
      : await guardOpened(url, Boolean(proxy), hop.opening);

  const connect = { ...hop.tls, ...pinned };
  const incoming = await sendHttp(url, { method: hop.method, headers, body, env, proxy, signal, connect });
  const status = incoming.statusCode ?? 0;
  const head = { url, status, statusLine: `${status} ${incoming.statusMessage}`.trim(), headers: incoming.headers };
  const maxBytes = isFollowed(head, hop) ? 0 : (hop.maxBytes ?? settings.web.fetch.max_size_bytes);
  return { ...head, ...(await readBody(incoming, maxBytes)) };
}
