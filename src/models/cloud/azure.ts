import { UsageError } from "../../core/index.js";
import type { WireFormat } from "../backends.js";
import { parseUrl } from "../endpoint.js";
import { type CloudModel, type CloudRoute, firstOf } from "./route.js";
import { signIn } from "./sign-in.js";

/** A deployment may have any name, and most are OpenAI's. */
function formatOf(name: string): WireFormat {
  if (/claude/i.test(name)) return "anthropic";
  return /deepseek|grok|llama|mistral|kimi|phi-/i.test(name) ? "chat" : "responses";
}

export function azureRoute({ name, given, format = formatOf(name), settings }: CloudModel): CloudRoute {
  const endpoint = given?.href ?? firstOf(settings, "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL");
  if (!endpoint)
    throw new UsageError("Set AZURE_OPENAI_ENDPOINT to your resource, as in https://NAME.openai.azure.com.");
  // The portal shows whole addresses, with a deployment and an API version that the v1 API does without.
  const { origin, pathname } = parseUrl(endpoint, "azure");
  const root = origin + pathname.replace(/(\/(openai|anthropic|api\/projects)\b.*|\/)$/, "");
  const isClaude = format === "anthropic";
  const credentials = signIn("azure", settings);
  return {
    format,
    url: isClaude
      ? `${root.replace(/\.(openai|cognitiveservices)\.azure\./, ".services.ai.azure.")}/anthropic/v1`
      : `${root}/openai/v1`,
    keyIn: isClaude ? "x-api-key" : "api-key",
    authorize: async ({ signal }, renew) => ({ authorization: `Bearer ${(await credentials(signal, renew)).token}` }),
  };
}
