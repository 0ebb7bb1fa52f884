import type { IncomingMessage, RequestOptions } from "node:http";
import { formatDuration } from "../../core/text.js";
import { VERSION } from "../../core/version.js";
import type { Environment } from "../../settings/settings.js";
import { proxyAgent, proxyFor } from "./proxy.js";

export interface HttpRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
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
  const url = new URL(target);
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const proxy = options.proxy ?? proxyFor(url, options.env);
  const route = proxy ? { agent: await proxyAgent(url, proxy) } : {};
  const headers = { "user-agent": `handloom/${VERSION}`, ...options.headers };

  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    let limitMs = firstByteMs;
    const outgoing = request(
      url,
      { ...options.connect, ...route, method, headers, signal, timeout: firstByteMs },
      (incoming) => {
        response = incoming;
        // Servers send headers at once and then think, so only the body ends the first wait.
        incoming.once("readable", () => {
          limitMs = idleMs;
          if (!incoming.complete) outgoing.setTimeout(idleMs);
        });
        resolve(incoming);
      },
    );
    outgoing.on("timeout", () => {
      const error = Object.assign(new Error(`${url.host} was silent for ${formatDuration(limitMs)}`), {
        code: "ETIMEDOUT",
      });
      (response ?? outgoing).destroy(error);
    });
    outgoing.on("error", reject).end(body);
  });
}
