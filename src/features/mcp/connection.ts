import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type VersionNegotiationMode,
} from "@modelcontextprotocol/client";
import type { Arguments, Call, ToolOutput } from "../../core/index.js";
import { lazy, MAX_WAIT, messageOf, race, ToolError, VERSION } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { toOutput, toPart } from "./content.js";
import { httpLink } from "./http.js";
import { mark, restoreLongIntegers } from "./integers.js";
import { BROKE_OFF, type Link, type McpTarget } from "./link.js";
import { listPrompts, listTools, type McpPrompt, type McpTool } from "./listing.js";
import { READ_RESOURCE, readResource } from "./resources.js";
import { stdioLink } from "./stdio.js";

/** How long a server gets to end by itself. */
const GOODBYE_MS = 500;

export interface McpConnectOptions {
  settings: Settings;
  /** Gives up connecting. */
  signal?: AbortSignal;
  /** For the handshake, and for each page of tools. The default is a minute. */
  timeoutMs?: number;
  /** What the user knows it as. */
  name?: string;
  /** Its tools or its prompts. */
  onListChanged?(): void;
  /** The server went away by itself. The connection is of no more use. */
  onLost?(error: ToolError): void;
}

type Caller = Pick<Call, "signal"> & Partial<Pick<Call, "progress" | "ask">>;

export interface McpConnection {
  /** What it tells a model about its use. */
  instructions?: string;
  /** Every page, with schemas that every provider takes. `warn` hears of the tools that are left out. */
  listTools(warn?: (text: string) => void): Promise<McpTool[]>;
  /** A tool's own failure is an output with `ok: false`. */
  call(tool: McpTool, args: Arguments, call: Caller): Promise<ToolOutput>;
  listPrompts(warn: (text: string) => void): Promise<McpPrompt[]>;
  /** A prompt's messages, as one text. */
  prompt(name: string, args: Record<string, string>): Promise<string>;
  /** Also ends every process that a stdio server started. */
  close(): Promise<void>;
}

/** Starts or reaches one server. Import this module on first use: it loads the SDK. */
export async function connectMcpServer(target: McpTarget, options: McpConnectOptions): Promise<McpConnection> {
  if ("url" in target) return connect(target, options, "auto");
  // The older handshake goes first, because some programs end or hang when they are asked which one they speak.
  return connect(target, options, "legacy").catch((error: Error) => {
    const argv = /^bwrap: /m.test(error.message) && target.newArgv?.();
    if (argv) return connectMcpServer({ ...target, argv }, options);
    if (!(error.cause instanceof ProtocolError)) throw error;
    return connect(target, options, "auto");
  });
}

async function connect(
  target: McpTarget,
  { settings, signal, timeoutMs: timeout, name: known, onListChanged, onLost }: McpConnectOptions,
  mode: VersionNegotiationMode,
): Promise<McpConnection> {
  signal?.throwIfAborted();
  const link: Link = "url" in target ? httpLink(target, settings) : stdioLink(target);
  const onChange = { autoRefresh: false, debounceMs: 0, onChanged: () => onListChanged?.() };
  const client = new Client(
    { name: "handloom", version: VERSION },
    {
      versionNegotiation: { mode },
      capabilities: { elicitation: { form: {}, url: {} } },
      listChanged: { tools: onChange, prompts: onChange },
      // The SDK would print to the console.
      logger: {},
    },
  );
  const failure = (cause: unknown): ToolError => new ToolError(link.explain(cause), { cause });
  const callers = new Set<Caller>();
  let isOpen = false;
  let loss: ToolError | undefined;

  // A question does not say which call it belongs to, and the newest is the likeliest.
  client.setRequestHandler("elicitation/create", async ({ params }) => {
    const ask = [...callers].at(-1)?.ask;
    if (!ask) return { action: "cancel" };
    return (await import("./elicitation.js")).elicit(params, `The MCP server ${known ?? "of this workflow"}`, ask);
  });

  const close = lazy(async () => {
    isOpen = false;
    await race(link.leave(), { late: GOODBYE_MS }).catch(() => {});
    await Promise.all([client.close(), link.transport.close()]);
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

  async function callTool(tool: McpTool, args: Arguments, request: RequestOptions): Promise<ToolOutput> {
    const { name, keys, parameters, inputSchema } = tool;
    const marked = mark(restoreLongIntegers([parameters], args) as Arguments);
    const renamed = Object.fromEntries(Object.entries(marked).map(([key, value]) => [keys.get(key) ?? key, value]));
    const toolDefinition = { name, inputSchema: inputSchema as { type: "object" } };
    return toOutput(await client.callTool({ name, arguments: renamed }, { ...request, toolDefinition }), settings);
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
    instructions: client.getInstructions(),
    async listTools(warn = () => {}) {
      const tools = await attempt(listTools(client, { signal, timeout }, warn));
      const isWanted =
        client.getServerCapabilities()?.resources && !tools.some(({ name }) => name === READ_RESOURCE.name);
      return isWanted ? [...tools, READ_RESOURCE] : tools;
    },
    listPrompts: (warn) => attempt(listPrompts(client, { signal, timeout }, warn)),
    async prompt(name, args) {
      const { messages } = await attempt(client.getPrompt({ name, arguments: args }, { signal, timeout }));
      const texts = messages.map(async ({ role, content }) => {
        const { text } = await toPart(content, settings);
        return role === "user" ? text : `[The assistant's part]\n${text}`;
      });
      return (await Promise.all(texts)).join("\n\n");
    },
    async call(tool, args, caller) {
      const { signal: cancel, progress } = caller;
      const request: RequestOptions = {
        signal: cancel,
        // A silent call is ended by the stall watch, through its signal.
        timeout: MAX_WAIT,
        onprogress: ({ progress: done, total, message }) =>
          progress?.({ text: `${message ?? (total ? `${done} of ${total}` : done)}\n` }),
      };
      const work =
        tool === READ_RESOURCE ? readResource(client, args.uri, request, settings) : callTool(tool, args, request);
      callers.add(caller);
      return attempt(work, cancel).finally(() => callers.delete(caller));
    },
    close,
  };
}

/** A busy server or one bad answer is no reason to give up the session and its state. */
function isPassing(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status >= 429;
  return error instanceof SdkError && error.code === SdkErrorCode.InvalidResult;
}
