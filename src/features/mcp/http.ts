import { Readable } from "node:stream";
import {
  type AuthProvider,
  type FetchLike,
  InsufficientScopeError,
  isJSONRPCRequest,
  type OAuthClientProvider,
  ProtocolErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { codeOf, messageOf, summarise, ToolError } from "../../core/index.js";
import { sendHttp } from "../../host/net/http.js";
import type { Environment, Settings } from "../../settings/settings.js";
import { BROKE_OFF, type HttpTarget, type Link } from "./link.js";
import { savedProvider } from "./oauth.js";

const BODILESS = [204, 205, 304];

/** A server over Streamable HTTP. */
export function httpLink(target: HttpTarget, settings: Settings): Link {
  const hasOwnKey = Object.keys(target.headers ?? {}).some((name) => name.toLowerCase() === "authorization");
  const provider = hasOwnKey ? undefined : savedProvider(settings.home, target.url);
  const transport = httpTransport(target, settings.env, provider);
  failUnanswered(transport);
  return {
    transport,
    explain(error) {
      const status = error instanceof SdkHttpError ? error.status : undefined;
      if (status === 401 && hasOwnKey) return "It refused the Authorization header. Check the key.";
      if (status === 401 || error instanceof UnauthorizedError || error instanceof InsufficientScopeError)
        return "It needs a login: see /mcp login.";
      const said = summarise(messageOf(error) || String(codeOf(error)), 300);
      return status ? `HTTP ${status}: ${said}` : said.replace(/\.?$/, ".");
    },
    leave: () => transport.terminateSession(),
  };
}

/** The SDK would wait for ever once a request's stream has ended. It ignores this error if the answer came first. */
function failUnanswered(transport: StreamableHTTPClientTransport): void {
  const send = transport.send.bind(transport);
  const error = { code: ProtocolErrorCode.InternalError, message: BROKE_OFF };
  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message)) return send(message, options);
    const fail = (): void => transport.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return send(message, { ...options, onRequestStreamEnd: options?.onRequestStreamEnd ?? fail });
  };
}

/** The SDK's transport, sent by the one proxy policy. */
export function httpTransport(
  { url, headers = {} }: HttpTarget,
  env: Environment,
  authProvider?: AuthProvider | OAuthClientProvider,
): StreamableHTTPClientTransport {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new ToolError("Its url must be an http(s) address.");
  const endpoint = new URL(url);

  const fetch: FetchLike = async (address, init = {}) => {
    const request = new Request(address, init);
    // The authorization server is reached through here too, and the user's headers are not meant for it.
    const own = new URL(address).origin === endpoint.origin ? headers : {};
    const incoming = await sendHttp(address, {
      env,
      method: request.method,
      headers: { ...own, ...Object.fromEntries(request.headers) },
      body: request.body ? await request.text() : undefined,
      signal: init.signal ?? undefined,
    });
    const status = incoming.statusCode ?? 500;
    const fields = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (BODILESS.includes(status)) incoming.resume();
    const body = BODILESS.includes(status) ? null : (Readable.toWeb(incoming) as ReadableStream);
    return new Response(body, { status, headers: fields });
  };

  return new StreamableHTTPClientTransport(endpoint, { fetch, authProvider });
}
