import { randomUUID } from "node:crypto";
import { auth, Client, computeScopeUnion, type OAuthClientProvider } from "@modelcontextprotocol/client";
import { HandloomError, messageOf, race, summarise, VERSION } from "../../core/index.js";
import { createApp, listen } from "../../host/net/server.js";
import type { Settings } from "../../settings/settings.js";
import { challenges, fetchFor, httpTransport } from "./http.js";
import type { HttpTarget } from "./link.js";
import { newProvider, savedScope } from "./oauth.js";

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
  const fixed = fixedRedirect(target);
  const listener = await listen(app, { port: Number(fixed?.port ?? 0), ownsProcess: false });
  // It holds no process open: while a login is waited for, the timer does.
  listener.unref();
  const redirectUrl = target.oauth?.redirect_url ?? `${listener.url}/callback`;
  const state = randomUUID();
  let page: URL | undefined;
  const provider: OAuthClientProvider = {
    ...newProvider(settings.home, target, redirectUrl),
    state: () => state,
    redirectToAuthorization(url) {
      page = url;
    },
  };
  const transport = httpTransport(target, settings.env, provider);

  const finished = new Promise<void>((resolve, reject) => {
    app.get(fixed?.pathname ?? "/callback", async (c) => {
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

  async function findPage(): Promise<URL> {
    if (!challenges.has(target.url)) await provokeRefusal(target, settings, signal);
    const { resourceMetadataUrl, scope: wanted } = challenges.get(target.url) ?? {};
    // A login for a further scope must not lose those that the last one had.
    const scope = target.oauth?.scope ?? computeScopeUnion(savedScope(settings.home, target.url), wanted);
    await auth(provider, {
      serverUrl: target.url,
      resourceMetadataUrl,
      scope,
      fetchFn: fetchFor(target, settings.env),
    });
    if (page && /^https?:$/.test(page.protocol)) return page;
    throw new HandloomError("Its login page is no http(s) address");
  }

  try {
    return { url: (await findPage()).href, done: waitForBrowser() };
  } catch (error) {
    await listener.stop();
    if (!challenges.has(target.url))
      throw new HandloomError(`It has not asked for one, and offers none (${summarise(messageOf(error), 200)})`);
    const advice = ". Register one there, and give its oauth.client_id in the settings";
    throw new HandloomError(messageOf(error) + (/client registration/i.test(messageOf(error)) ? advice : ""));
  }
}

/** The server's refusal names its authorization server and the scopes that it wants. */
async function provokeRefusal(target: HttpTarget, { env }: Settings, signal: AbortSignal): Promise<void> {
  const client = new Client(
    { name: "handloom", version: VERSION },
    { versionNegotiation: { mode: "auto" }, logger: {} },
  );
  await client.connect(httpTransport(target, env), { signal }).catch(() => {});
  await client.close();
}

/** A client that was registered beforehand has its address registered too. */
function fixedRedirect({ oauth }: HttpTarget): URL | undefined {
  if (!oauth?.redirect_url) return undefined;
  if (/^http:\/\/(localhost|127\.0\.0\.1):\d+(\/[\w./-]*)?$/.test(oauth.redirect_url))
    return new URL(oauth.redirect_url);
  throw new HandloomError("Its oauth.redirect_url must be like http://localhost:8123/callback");
}
