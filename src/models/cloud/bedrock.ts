import type { IncomingMessage } from "node:http";
import { Sha256 } from "@smithy/core/checksum";
import { EventStreamCodec, getChunkedStream } from "@smithy/core/event-streams";
import { SignatureV4 } from "@smithy/signature-v4";
import { parseUrl } from "../endpoint.js";
import { bounded, payloadsOf } from "../wire/chunks.js";
import { type CloudModel, type CloudRoute, firstOf } from "./route.js";
import { signIn } from "./sign-in.js";

/** Claude takes its own format there, and the other makers' models take OpenAI's. */
export async function bedrockRoute(model: CloudModel): Promise<CloudRoute> {
  const { name, given, format = /anthropic|^arn:/.test(name) ? "anthropic" : "chat", settings, signal } = model;
  const named = /^arn:[^:]*:bedrock:([\w-]+)/.exec(name)?.[1] ?? firstOf(settings, "AWS_REGION", "AWS_DEFAULT_REGION");
  const region = named ?? ((await signIn("region", settings)(signal)).region || "us-east-1");
  const address = given?.href ?? firstOf(settings, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME");
  const root = parseUrl(address ?? `https://bedrock-runtime.${region}.amazonaws.com`, "bedrock").href.replace(
    /\/$/,
    "",
  );
  const credentials = signIn("bedrock", settings);
  return {
    format,
    url: format === "anthropic" ? root : `${root}/openai/v1`,
    hosting: {
      path: `/model/${encodeURIComponent(name)}/invoke-with-response-stream`,
      fields: { anthropic_version: "bedrock-2023-05-31" },
      framing: eventsOf,
    },
    async authorize({ method, url, body, signal }, renew) {
      const signer = new SignatureV4({
        service: "bedrock",
        region,
        sha256: Sha256,
        credentials: await credentials(signal, renew),
      });
      const { protocol, hostname, host, pathname: path } = url;
      const whole = Array.isArray(body) ? Buffer.concat(body) : body;
      return (await signer.sign({ method, protocol, hostname, path, headers: { host }, body: whole })).headers;
    },
  };
}

/** Any other exception is worth a retry. */
const STATUSES: Record<string, number> = { validationException: 400, throttlingException: 429 };

/** Each of Anthropic's events comes as base64, inside a frame of AWS's binary event stream. */
async function* eventsOf(response: IncomingMessage): AsyncGenerator<string> {
  if (!response.headers["content-type"]?.includes("amazon.eventstream")) return yield* payloadsOf(response, "events");
  const codec = new EventStreamCodec(
    (bytes) => Buffer.from(bytes as Uint8Array).toString(),
    (text) => Buffer.from(text),
  );
  for await (const frame of getChunkedStream(bounded<Buffer>(response))) {
    const { headers, body } = codec.decode(frame);
    const text = Buffer.from(body).toString();
    const fault = (headers[":exception-type"] ?? headers[":error-code"])?.value;
    const { bytes, message: words = headers[":error-message"]?.value } = JSON.parse(text || "{}");
    if (bytes) yield Buffer.from(bytes, "base64").toString();
    if (fault) {
      const message = `${fault}: ${words}`;
      yield JSON.stringify({ error: { message, code: STATUSES[`${fault}`] ?? 503 } });
    }
  }
}
