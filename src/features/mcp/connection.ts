import type { Readable } from "node:stream";
import {
  Client,
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type VersionNegotiationMode,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Arguments, Call, ToolOutput } from "../../core/index.js";
import { codeOf, lazy, messageOf, race, ToolError, VERSION } from "../../core/index.js";
import { keepLastWords } from "../../host/processes/companion.js";
import { tether } from "../../host/processes/reaper.js";
import type { Settings } from "../../settings/settings.js";
import { toOutput } from "./content.js";
import { httpLink } from "./http.js";
import { BROKE_OFF, type Link, type McpTarget, NESTED, type StdioTarget } from "./link.js";
import { listTools, type McpTool } from "./listing.js";

/** The longest timer there is. A silent call is ended by the stall watch, through its signal. */
const NO_TIMEOUT = 2 ** 31 - 1;
/** How long a server gets to end by itself. */
const GOODBYE_MS = 500;

export interface McpConnectOptions {
  settings: Settings;
  /** Gives up connecting. */
  signal?: AbortSignal;
  /** For the handshake, and for each page of tools. The default is a minute. */
  timeoutMs?: number;
  onToolsChanged?(): void;
  /** The server went away by itself. The connection is of no more use. */
  onLost?(error: ToolError): void;
}

export interface McpConnection {
  /** Every page, with schemas that every provider takes. `warn` hears of the tools that are left out. */
  listTools(warn?: (text: string) => void): Promise<McpTool[]>;
  /** A tool's own failure is an output with `ok: false`. */
  call(
    tool: McpTool,
    args: Arguments,
    call: Pick<Call, "signal"> & Partial<Pick<Call, "progress">>,
  ): Promise<ToolOutput>;
  /** Also ends every process that a stdio server started. */
  close(): Promise<void>;
}

/** Starts or reaches one server. Import this module on first use: it loads the SDK. */
export async function connectMcpServer(target: McpTarget, options: McpConnectOptions): Promise<McpConnection> {
  // The older handshake goes first, because asking a stdio server which one it speaks starts it twice.
  return connect(target, options, "legacy").catch((error: Error) => {
    if (!refusesHandshake(error.cause)) throw error;
    return connect(target, options, "auto");
  });
}

async function connect(
  target: McpTarget,
  { settings, signal, timeoutMs: timeout, onToolsChanged, onLost }: McpConnectOptions,
  mode: VersionNegotiationMode,
): Promise<McpConnection> {
  signal?.throwIfAborted();
  const link: Link = "url" in target ? httpLink(target, settings) : stdioLink(target);
  const client = new Client(
    { name: "handloom", version: VERSION },
    {
      versionNegotiation: { mode },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => onToolsChanged?.() } },
      // The SDK would print to the console.
      logger: {},
    },
  );
  const failure = (cause: unknown): ToolError => new ToolError(link.explain(cause), { cause });
  let isOpen = false;
  let loss: ToolError | undefined;

  const close = lazy(async () => {
    isOpen = false;
    await race(link.leave(), { late: GOODBYE_MS }).catch(() => {});
    await Promise.all([client.close(), link.end?.()]);
  });

  function lose(cause: unknown): void {
    if (!isOpen) return;
    loss = failure(cause);
    void close();
    onLost?.(loss);
  }

  async function attempt<T>(work: Promise<T>, cancel?: AbortSignal): Promise<T> {
    try {
      return await work;
    } catch (error) {
      cancel?.throwIfAborted();
      if (error instanceof ProtocolError && error.message !== BROKE_OFF) throw new ToolError(messageOf(error));
      if (!isPassing(error)) lose(error);
      throw loss ?? failure(error);
    }
  }

  try {
    await client.connect(link.transport, { signal, timeout });
  } catch (error) {
    await close();
    throw failure(error);
  }
  isOpen = true;
  client.onclose = () => lose("It closed the connection");

  return {
    listTools: (warn = () => {}) => attempt(listTools(client, { signal, timeout }, warn)),
    async call({ name, keys }, args, { signal: cancel, progress }) {
      const renamed = Object.entries(args).map(([key, value]) => [keys.get(key) ?? key, value]);
      const request: RequestOptions = {
        signal: cancel,
        timeout: NO_TIMEOUT,
        onprogress: ({ progress: done, total, message }) =>
          progress?.({ text: `${message ?? (total ? `${done} of ${total}` : done)}\n` }),
      };
      const result = await attempt(client.callTool({ name, arguments: Object.fromEntries(renamed) }, request), cancel);
      return toOutput(result, settings);
    },
    close,
  };
}

/** Over HTTP the code is only in the body of the refusal. */
function refusesHandshake(error: unknown): boolean {
  const code = ProtocolErrorCode.UnsupportedProtocolVersion;
  return error instanceof ProtocolError ? error.code === code : messageOf(error).includes(String(code));
}

/** A busy server or one bad answer is no reason to give up the session and its state. */
function isPassing(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status >= 429;
  return error instanceof SdkError && error.code === SdkErrorCode.InvalidResult;
}

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const SHOWN_LINES = 12;

/** A server as a child process. Its stderr is kept for errors, and it ends with Handloom, even after a `kill -9`. */
function stdioLink({ argv: [command = "", ...args], env, cwd }: StdioTarget): Link {
  const { env: mark, end } = tether();
  const transport = new StdioClientTransport({
    command,
    args,
    cwd,
    env: { ...env, ...mark, [NESTED]: "1" } as Record<string, string>,
    stderr: "pipe",
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  const lastWords = keepLastWords(transport.stderr as Readable);

  return {
    transport,
    explain(error) {
      if (codeOf(error) === "ENOENT") return `${command} was not found. Install it, or give its whole path.`;
      const tail = lastWords(SHOWN_LINES).join("\n");
      return `${messageOf(error)}.${tail && ` The end of its stderr:\n${tail}`}`;
    },
    leave: () => transport.close(),
    end,
  };
}
