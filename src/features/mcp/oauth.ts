import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type AuthProvider,
  auth,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { isRecord, MINUTE, ToolError, tryJson } from "../../core/index.js";
import { writeAtomically } from "../../host/files/atomic.js";
import { withLocks } from "../../host/store/lock.js";
import type { HttpTarget } from "./link.js";

interface Login {
  version: 1;
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  discovery?: OAuthDiscoveryState;
  tokens?: StoredOAuthTokens;
}

/** Named by the address, so that another server of the same name never gets the tokens. */
function loginFile(home: string, url: string): string {
  return join(home, "mcp-logins", `${createHash("sha256").update(url).digest("hex")}.json`);
}

function readLogin(file: string): Login | undefined {
  const login = existsSync(file) ? tryJson(readFileSync(file, "utf8")) : undefined;
  return isRecord(login) && login.version === 1 ? (login as unknown as Login) : undefined;
}

export async function forgetLogin(home: string, url: string): Promise<void> {
  await rm(loginFile(home, url), { force: true });
}

/** Sends and refreshes the tokens of an earlier login, if there was one. It never starts a new login. */
export function savedProvider(home: string, url: string): AuthProvider | undefined {
  const file = loginFile(home, url);
  if (!readLogin(file)) return undefined;
  let sent: string | undefined;
  return {
    async token() {
      sent = readLogin(file)?.tokens?.access_token;
      return sent;
    },
    onUnauthorized({ serverUrl, fetchFn }) {
      const refused = sent;
      // A refresh spends its token, so of several calls or processes only the first may try.
      return withLocks({ home, kind: "login", keys: [file], signal: AbortSignal.timeout(MINUTE) }, async () => {
        const login = readLogin(file);
        if (!login?.tokens?.refresh_token) throw new UnauthorizedError();
        if (login.tokens.access_token !== refused) return;
        const provider = {
          ...providerFor(file, login),
          tokens: () => readLogin(file)?.tokens,
          invalidateCredentials: () => forgetLogin(home, url),
        };
        if ((await auth(provider, { serverUrl, fetchFn })) === "AUTHORIZED") return;
        throw existsSync(file) ? new ToolError("Its login could not be refreshed just now") : new UnauthorizedError();
      });
    },
  };
}

/** For a new login. An earlier one stays on disk until this one has its tokens. */
export function newProvider(home: string, { url, oauth }: HttpTarget, redirectUrl: string): OAuthClientProvider {
  const { client_id, client_secret, client_metadata_url: clientMetadataUrl } = oauth ?? {};
  const client = client_id ? { client_id, client_secret } : undefined;
  return { ...providerFor(loginFile(home, url), { version: 1, redirectUrl, client }), clientMetadataUrl };
}

export function savedScope(home: string, url: string): string | undefined {
  return readLogin(loginFile(home, url))?.tokens?.scope;
}

function providerFor(file: string, login: Login): OAuthClientProvider {
  let verifier = "";
  return {
    redirectUrl: login.redirectUrl,
    clientMetadata: {
      client_name: "Handloom",
      redirect_uris: [login.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: {},
    clientInformation: () => login.client,
    saveClientInformation(client) {
      login.client = client;
    },
    discoveryState: () => login.discovery,
    saveDiscoveryState(discovery) {
      login.discovery = discovery;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(fresh) {
      verifier = fresh;
    },
    tokens: () => undefined,
    async saveTokens(tokens) {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeAtomically(file, JSON.stringify({ ...login, tokens }), 0o600);
    },
    redirectToAuthorization() {},
  };
}
