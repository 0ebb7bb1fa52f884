import type { IncomingMessage } from "node:http";
import { PassThrough, pipeline, Readable } from "node:stream";
import {
  type AuthProvider,
  extractWWWAuthenticateParams,
  type FetchLike,
  InsufficientScopeError,
  isJSONRPCRequest,
  type OAuthClientProvider,
  ProtocolErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { codeOf, messageOf, quotingLongIntegers, summarise, ToolError } from "../../core/index.js";
import { sendHttp } from "../../host/net/http.js";
import type { Environment, Settings } from "../../settings/settings.js";
import { unmark } from "./integers.js";
import { BROKE_OFF, type HttpTarget, type Link, MAX_MESSAGE_BYTES, TOO_LARGE } from "./link.js";
import { savedProvider } from "./oauth.js";

const BODILESS = [204, 205, 304];

/** By address, what a server last said of the login that it wants. Some refuse only certain calls. */
export const challenges = new Map<string, ReturnType<typeof extractWWWAuthenticateParams>>();

/** A server over Streamable HTTP. */
export function httpLink(target: HttpTarget, settings: Settings): Link {
  const hasOwnKey = Object.keys(target.headers ?? {}).some((name) => name.toLowerCase() === "authorization");
  const provider = hasOwnKey ? undefined : savedProvider(settings.home, target.url);
  let wasTooLarge = false;
  const transport = httpTransport(target, settings.env, provider, () => {
    wasTooLarge = true;
  });
  failUnanswered(transport);
  return {
    transport,
    explain(error) {
      if (wasTooLarge) return TOO_LARGE;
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
  target: HttpTarget,
  env: Environment,
  authProvider?: AuthProvider | OAuthClientProvider,
  onTooLarge?: () => void,
): StreamableHTTPClientTransport {
  const fetch = fetchFor(target, env, onTooLarge);
  return new StreamableHTTPClientTransport(new URL(target.url), { fetch, authProvider });
}

export function fetchFor({ url, headers = {} }: HttpTarget, env: Environment, onTooLarge = (): void => {}): FetchLike {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new ToolError("Its url must be an http(s) address.");
  const endpoint = new URL(url);

  return async (address, init = {}) => {
    const request = new Request(address, init);
    // The authorization server is reached through here too, and the user's headers are not meant for it.
    const own = new URL(address).origin === endpoint.origin ? headers : {};
    const incoming = await sendHttp(address, {
      env,
      method: request.method,
      headers: { ...own, ...Object.fromEntries([...request.headers].map(([name, value]) => [name, unmark(value)])) },
      body: request.body ? unmark(await request.text()) : undefined,
      signal: init.signal ?? undefined,
    });
    const status = incoming.statusCode ?? 500;
    const fields = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (BODILESS.includes(status)) return new Response(void incoming.resume(), { status, headers: fields });
    const isAnswer = String(address) === endpoint.href;
    const bytes = bodyOf(incoming, isAnswer, onTooLarge);
    const response = new Response(Readable.toWeb(bytes) as ReadableStream, { status, headers: fields });
    if (isAnswer && response.headers.has("www-authenticate"))
      challenges.set(url, extractWWWAuthenticateParams(response));
    return response;
  };
}

/** A reader that leaves ends the request, also while the server is silent. */
function bodyOf(incoming: IncomingMessage, isAnswer: boolean, onTooLarge: () => void): Readable {
  // Any other body is read whole, whatever it calls itself.
  const isEventStream =
    isAnswer && incoming.statusCode === 200 && /^text\/event-stream/i.test(incoming.headers["content-type"] ?? "");
  const bytes = new PassThrough().once("close", () => incoming.destroy());
  return pipeline(
    incoming,
    (chunks) => limited(chunks, isEventStream, onTooLarge),
    (chunks) => (isAnswer ? quotingLongIntegers(chunks, MAX_MESSAGE_BYTES) : chunks),
    bytes,
    () => {},
  );
}

/** A stream of events may go on for ever, so there the limit is on each event, which a blank line ends. */
async function* limited(
  chunks: AsyncIterable<Buffer>,
  isEventStream: boolean,
  onTooLarge: () => void,
): AsyncGenerator<Buffer> {
  let [size, tail] = [0, ""];
  for await (const chunk of chunks) {
    const text = isEventStream ? tail + chunk.toString("latin1") : "";
    tail = text.slice(-1);
    const end = Math.max(...["\n\n", "\n\r", "\r\r"].map((blank) => text.lastIndexOf(blank)));
    size = end < 0 ? size + chunk.length : text.length - end;
    if (size > MAX_MESSAGE_BYTES) {
      onTooLarge();
      throw new ToolError(TOO_LARGE);
    }
    yield chunk;
  }
}
