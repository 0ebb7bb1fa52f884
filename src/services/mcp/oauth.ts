import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { isRecord, tryJson } from "../../core/schema.js";
import { writeAtomically } from "../../host/files/atomic.js";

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
export function savedProvider(home: string, url: string): OAuthClientProvider | undefined {
  const file = loginFile(home, url);
  const login = readLogin(file);
  if (!login) return undefined;
  return {
    ...providerFor(file, login),
    // Read afresh: another Handloom may have refreshed them, which spends the old refresh token.
    tokens: () => readLogin(file)?.tokens,
    invalidateCredentials: () => forgetLogin(home, url),
  };
}

/** For a new login. An earlier one stays on disk until this one has its tokens. */
export function newProvider(home: string, url: string, redirectUrl: string): OAuthClientProvider {
  return providerFor(loginFile(home, url), { version: 1, redirectUrl });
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
