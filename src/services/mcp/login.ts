import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client } from "@modelcontextprotocol/client";
import { HandloomError, messageOf } from "../../core/errors.js";
import { VERSION } from "../../core/version.js";
import { race } from "../../host/shell/waiting.js";
import type { Settings } from "../../settings/settings.js";
import { httpTransport } from "./http.js";
import type { HttpTarget } from "./link.js";
import { newProvider } from "./oauth.js";

const LOGIN_MS = 10 * 60_000;

export interface PendingLogin {
  /** The page for the user to open. */
  url: string;
  /** Settles when the tokens are saved, or the login has failed. */
  done: Promise<void>;
}

/** OAuth with PKCE. The browser comes back to a port on loopback, which is open for this login alone. */
export async function beginLogin(target: HttpTarget, settings: Settings, signal: AbortSignal): Promise<PendingLogin> {
  const listener = createServer();
  // It holds no process open: while a login is waited for, the timer does.
  await once(listener.unref().listen(0, "127.0.0.1"), "listening");
  const redirectUrl = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
  const state = randomUUID();
  let page: URL | undefined;
  const transport = httpTransport(target, settings.env, {
    ...newProvider(settings.home, target.url, redirectUrl),
    state: () => state,
    redirectToAuthorization(url) {
      page = url;
    },
  });

  const finished = new Promise<void>((resolve, reject) => {
    listener.on("request", (request, response) => {
      const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
      response.setHeader("content-type", "text/plain; charset=utf-8").setHeader("connection", "close");
      if (query.get("state") !== state) return void response.writeHead(400).end("This is not the login in progress.");
      transport.finishAuth(query).then(
        () => response.end("Handloom is logged in. You can close this page.", resolve),
        (error) => response.writeHead(400).end(`The login failed: ${messageOf(error)}`, () => reject(error)),
      );
    });
  });

  async function waitForBrowser(): Promise<void> {
    const outcome = await race(finished, { late: LOGIN_MS, cancelled: signal }).finally(() => listener.close());
    if (outcome) throw new HandloomError("The browser did not come back");
  }

  // The server's refusal names its authorization server and the scopes that it wants.
  const client = new Client({ name: "handloom", version: VERSION }, { logger: {} });
  const refusal = await client.connect(transport, { signal }).then(() => "It does not ask for one", messageOf);
  await client.close();
  if (page && /^https?:$/.test(page.protocol)) return { url: page.href, done: waitForBrowser() };
  listener.close();
  throw new HandloomError(refusal);
}
