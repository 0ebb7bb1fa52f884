import { ModelError, messageOf, summarise } from "../../core/index.js";
import { askOnce } from "../../host/processes/workers/worker.js";
import type { Settings } from "../../settings/settings.js";
import { type Renewable, renewable, SIGN_IN_MS, trustedEnv } from "../credentials.js";
import type { SignIns } from "./sign-in.worker.js";

const NEXT_STEPS = {
  region: "Set AWS_REGION",
  bedrock: "Run `aws sso login`, or set AWS_PROFILE or AWS_BEARER_TOKEN_BEDROCK",
  vertex: "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS",
  azure: "Run `az login`, or set AZURE_OPENAI_API_KEY",
};

/** Credentials as the cloud's own library finds them. */
export function signIn<Kind extends keyof SignIns>(kind: Kind, settings: Settings): Renewable<SignIns[Kind]> {
  return renewable(async (signal) => {
    const options = { signal, timeoutMs: SIGN_IN_MS, env: trustedEnv(settings) };
    return askOnce<Kind, SignIns[Kind] & { expiresAt?: number }>("sign-in", kind, options).catch((error) => {
      signal.throwIfAborted();
      const reason = summarise(messageOf(error), 300).replace(/\.$/, "");
      throw new ModelError(`Could not sign in to ${kind} (${reason}). ${NEXT_STEPS[kind]}.`);
    });
  });
}
