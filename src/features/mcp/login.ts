import { randomUUID } from "node:crypto";
import { Client } from "@modelcontextprotocol/client";
import { HandloomError, messageOf, race, VERSION } from "../../core/index.js";
import { createApp, listen } from "../../host/net/server.js";
import type { Settings } from "../../settings/settings.js";
import { httpTransport } from "./http.js";
import type { HttpTarget } from "./link.js";
import { newProvider } from "./oauth.js";

const LOGIN_MS = 10 * 60_000;
/** For the page that tells how the login went. */
const GOODBYE_MS = 1000;

export interface PendingLogin {
  /** The page for the user to open. */
  url: string;
  /** Settles when the tokens are saved, or the login has failed. */
  done: Promise<void>;
}

/** OAuth with PKCE. The browser comes back to a port on loopback, which is open for this login alone. */
export async function beginLogin(target: HttpTarget, settings: Settings, signal: AbortSignal): Promise<PendingLogin> {
  const app = createApp((error, c) => c.text(`The login failed: ${messageOf(error)}`, 400));
  const listener = await listen(app, { port: 0, ownsProcess: false });
  // It holds no process open: while a login is waited for, the timer does.
  listener.unref();
  const redirectUrl = `${listener.url}/callback`;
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
    app.get("/callback", async (c) => {
      if (c.req.query("state") !== state) return c.text("This is not the login in progress.", 400);
      const exchanged = transport.finishAuth(new URL(c.req.url).searchParams);
      exchanged.then(resolve, reject);
      await exchanged;
      return c.text("Handloom is logged in. You can close this page.");
    });
  });

  async function waitForBrowser(): Promise<void> {
    const outcome = await race(finished, { late: LOGIN_MS, cancelled: signal }).finally(() =>
      listener.stop(GOODBYE_MS),
    );
    if (outcome) throw new HandloomError("The browser did not come back");
  }

  // The server's refusal names its authorization server and the scopes that it wants.
  const client = new Client({ name: "handloom", version: VERSION }, { logger: {} });
  const refusal = await client.connect(transport, { signal }).then(() => "It does not ask for one", messageOf);
  await client.close();
  if (page && /^https?:$/.test(page.protocol)) return { url: page.href, done: waitForBrowser() };
  await listener.stop();
  throw new HandloomError(refusal);
}
