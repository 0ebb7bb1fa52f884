import type { Tool } from "../../core/index.js";
import {
  defineTool,
  durationArgument,
  formatBytes,
  objectOf,
  ToolError,
  URL_SYNONYMS,
  withScheme,
} from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { Host } from "../../host/host.js";
import { payloadOf } from "../../host/net/headers.js";
import { request, type WebResponse } from "../../host/net/request.js";

const MAX_TIMEOUT_MS = 600_000;
/** What other clients take. Without them, a request would be another one than was meant. */
const NOT_TAKEN = ["params", "query", "query_params", "form", "files", "auth", "cookies"];

export const httpRequest = ({ settings }: Host): Tool =>
  defineTool({
    name: "http_request",
    description: "Send an HTTP request, and get the status, the headers and the raw body.",
    parameters: objectOf(["url"], {
      url: { type: "string", minLength: 1 },
      method: { type: "string", enum: ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] },
      headers: { type: "object" },
      data: { description: "The body. An object is sent as JSON, or as a form if Content-Type says so" },
      timeout: { type: "string", description: "Default 30s" },
    }),
    aliases: ["http", "request", "api", "api_call", "rest", "httprequest"],
    synonyms: { url: [...URL_SYNONYMS, "endpoint"], data: ["body", "json", "payload"] },
    mend(args) {
      const stray = NOT_TAKEN.find((name) => name in args);
      if (stray) throw new ToolError(`There is no parameter ${stray}. Put its values in url, headers or data.`);
      return withScheme(args);
    },
    clearance: "exec",
    clearanceFor: ({ method = "GET" }) => (method === "GET" || method === "HEAD" ? "read" : "exec"),
    access: ({ url }) => ({ url }),
    preview: async ({ method = "GET", url, data }) => `${method} ${url}\n${textOf(data ?? "")}`.trim(),
    annotations: { openWorld: true, unwatched: true },

    async run({ url, method = "GET", headers = {}, data, timeout = "30s" }, call) {
      const texts = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, textOf(value)]));
      const hasOwnHeaders = Object.entries(texts).some(([name, value]) => !/^accept$/i.test(name) || value.length > 60);
      const timeoutMs = Math.min(durationArgument(timeout), MAX_TIMEOUT_MS);
      const response = await request(
        { url, method, ...payloadOf(data, texts), hasOwnHeaders, timeoutMs },
        settings,
        call,
      );
      const lines = Object.entries(response.headers).flatMap(([name, value]) =>
        [value].flat().map((each) => `${name}: ${each}`),
      );
      const text = [response.statusLine, ...lines, "", await describeBody(response)].join("\n").trimEnd();
      return { text, ok: response.status < 400, details: { status: response.status } };
    },
  });

async function describeBody(response: WebResponse): Promise<string> {
  if (response.body.length === 0) return "";
  const { bodyText, isText, typeOf } = await import("./content.js");
  const size = formatBytes(response.body.length);
  const body = isText(response) ? bodyText(response) : `[${size} of ${typeOf(response)}, which is not text.]`;
  return response.isCut ? `${body}\n[The download was cut at ${size}.]` : body;
}
