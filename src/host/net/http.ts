import type { ClientRequest, IncomingMessage, RequestOptions } from "node:http";
import { formatDuration, VERSION } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";
import { proxyAgent, proxyFor, proxyRefusal } from "./proxy.js";

export interface HttpRequest {
  method?: string;
  headers?: Record<string, string>;
  /** A list is sent piece by piece, which saves joining it. */
  body?: string | Uint8Array | Uint8Array[];
  signal?: AbortSignal;
  /** For the proxy variables. */
  env: Environment;
  /** Beats the variables. */
  proxy?: string;
  /** Silence before the body's first byte; 0 is no limit. */
  firstByteMs?: number;
  /** Silence after it; 0 is no limit. */
  idleMs?: number;
  /** Passed to Node as they are, such as `lookup` or `rejectUnauthorized`. */
  connect?: RequestOptions & { rejectUnauthorized?: boolean };
}

/**
 * Sends one request, follows no redirect and judges no address: a URL that a model chose goes through the guard.
 * It is node:http because `fetch` takes long to load and hides a five-minute timeout.
 */
export async function sendHttp(target: string | URL, options: HttpRequest): Promise<IncomingMessage> {
  const { method = "GET", body, signal, firstByteMs = 0, idleMs = 0 } = options;
  const url = target instanceof URL ? target : new URL(target);
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const proxy = options.proxy ?? proxyFor(url, options.env);
  // While a proxy sets up its tunnel, the request has no socket to time out or to cancel.
  const tunnel = new AbortController();
  const route = proxy ? { agent: await proxyAgent(url, proxy, tunnel.signal) } : {};
  const headers = { "user-agent": `handloom/${VERSION}`, ...options.headers };
  signal?.throwIfAborted();

  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    let limitMs = firstByteMs;
    const outgoing = request(
      url,
      { ...options.connect, ...route, method, headers, timeout: firstByteMs },
      (incoming) => {
        const refusal = proxy && proxyRefusal(url, incoming);
        if (refusal) return void outgoing.destroy(refusal);
        response = incoming;
        // Servers send headers at once and then think, so only the body ends the first wait.
        // It is watched on the socket: a listener on the response would change how that flows for the caller.
        process.nextTick(() => {
          if (incoming.complete) return;
          if (incoming.readableLength > 0) beginBody();
          else incoming.socket.once("data", beginBody);
        });
        resolve(incoming);
      },
    );
    function beginBody(): void {
      limitMs = idleMs;
      if (!response?.complete) outgoing.setTimeout(idleMs);
    }
    // Not Node's own `signal`: just after a whole reply, its abort is an error that nobody can catch.
    const cancel = (): void => void (response?.complete || (response ?? outgoing).destroy(signal?.reason));
    signal?.addEventListener("abort", cancel);
    outgoing.once("close", () => signal?.removeEventListener("abort", cancel));
    outgoing.on("timeout", () => (response ?? outgoing).destroy(silence(url, limitMs)));
    if (proxy) limitTunnel(outgoing, tunnel, { url, signal, firstByteMs });
    writeBody(outgoing.on("error", reject), body);
  });
}

function writeBody(outgoing: ClientRequest, body: HttpRequest["body"]): void {
  if (!Array.isArray(body)) return void outgoing.end(body);
  outgoing.setHeader(
    "content-length",
    body.reduce((sum, piece) => sum + piece.length, 0),
  );
  for (const piece of body) outgoing.write(piece);
  outgoing.end();
}

function limitTunnel(
  outgoing: ClientRequest,
  tunnel: AbortController,
  { url, signal, firstByteMs }: { url: URL; signal?: AbortSignal; firstByteMs: number },
): void {
  function giveUp(reason: Error): void {
    outgoing.emit("error", reason);
    tunnel.abort();
  }
  const cancel = (): void => giveUp(signal?.reason);
  const timer = firstByteMs > 0 ? setTimeout(giveUp, firstByteMs, silence(url, firstByteMs)) : undefined;
  function stopWatching(): void {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
  signal?.addEventListener("abort", cancel);
  outgoing.once("socket", stopWatching).once("error", stopWatching);
}

function silence(url: URL, ms: number): Error {
  return Object.assign(new Error(`${url.host} was silent for ${formatDuration(ms)}`), { code: "ETIMEDOUT" });
}
