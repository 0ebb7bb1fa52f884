import { isAbsolute } from "node:path";
import {
  type AgentContext,
  agent,
  type InitializeResponse,
  type McpServer,
  MessageTooLargeError,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type ResumeSessionRequest,
  type Stream,
} from "@agentclientprotocol/sdk";
import { formatBytes, HandloomError, messageOf, UsageError, VERSION } from "../../core/index.js";
import type { RuntimeOptions } from "../../features/feature.js";
import { listSessions } from "./list.js";
import { type EditorSession, openEditorSession, type Resumption } from "./session.js";

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

const GREETING: InitializeResponse = {
  protocolVersion: PROTOCOL_VERSION,
  agentInfo: { name: "handloom", title: "Handloom", version: VERSION },
  authMethods: [],
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true },
    sessionCapabilities: { additionalDirectories: {}, close: {}, list: {}, resume: {} },
  },
};

type Place = Omit<ResumeSessionRequest, "sessionId">;

/** Serves one editor until it leaves or `stop` aborts, then closes its sessions. */
export async function serveEditor(stream: Stream, options: RuntimeOptions, stop: AbortSignal): Promise<void> {
  const sessions = new Map<string, EditorSession>();
  let showsNotices = false;

  function find(id: string): EditorSession {
    const session = sessions.get(id);
    if (!session) throw new UsageError(`The session ${id} is not open. Load it, or start a new one.`);
    return session;
  }

  async function open(request: Place, client: AgentContext, saved?: Resumption): Promise<NewSessionResponse> {
    if (saved) await close(saved.id);
    const session = await openEditorSession({ client, showsNotices }, optionsFor(request, options), saved);
    sessions.set(session.id, session);
    // The editor must have the answer, which names the session, before any news of it.
    setImmediate(session.introduce);
    return { sessionId: session.id, modes: session.modes(), configOptions: session.options() };
  }

  const reopen = (request: ResumeSessionRequest, client: AgentContext, isReplayed: boolean) =>
    explained(async () => {
      const { sessionId: _, ...state } = await open(request, client, { id: request.sessionId, isReplayed });
      return state;
    });

  async function close(id: string): Promise<void> {
    const session = sessions.get(id);
    sessions.delete(id);
    await session?.close();
  }

  const connection = agent({ name: "handloom" })
    .onRequest("initialize", ({ params }) => {
      showsNotices = !!params.clientCapabilities?.session?.notices;
      return GREETING;
    })
    .onRequest("session/new", ({ params, client }) => explained(() => open(params, client)))
    .onRequest("session/load", ({ params, client }) => reopen(params, client, true))
    .onRequest("session/resume", ({ params, client }) => reopen(params, client, false))
    .onRequest("session/list", ({ params }) => explained(() => listSessions(params, options)))
    .onRequest("session/prompt", ({ params, signal }) =>
      explained(async () => ({ stopReason: await find(params.sessionId).prompt(params.prompt, signal) })),
    )
    .onRequest("session/set_mode", ({ params }) =>
      explained(async () => find(params.sessionId).set("mode", params.modeId)),
    )
    .onRequest("session/set_config_option", ({ params: { sessionId, configId, value } }) =>
      explained(async () => {
        find(sessionId).set(configId, value);
        return { configOptions: find(sessionId).options() };
      }),
    )
    .onRequest("session/close", ({ params }) => explained(() => close(params.sessionId)))
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(stream);

  stop.addEventListener("abort", () => connection.close());
  await connection.closed;
  await Promise.allSettled([...sessions.keys()].map(close));
  const { reason } = connection.signal;
  if (reason instanceof MessageTooLargeError)
    throw new HandloomError(`The editor sent a message of over ${formatBytes(reason.maxMessageBytes)}. Attach less.`);
}

/** Editors show an error's message, which the SDK would replace with "Internal error". */
async function explained<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new RequestError(error instanceof UsageError ? INVALID_PARAMS : INTERNAL_ERROR, messageOf(error));
  }
}

function optionsFor(request: Place, options: RuntimeOptions): RuntimeOptions {
  const { cwd, additionalDirectories = [], mcpServers = [] } = request;
  if (!isAbsolute(cwd)) throw new UsageError(`The session's cwd must be an absolute path, not ${cwd}.`);
  return {
    ...options,
    cwd,
    addDirs: [...(options.addDirs ?? []), ...additionalDirectories],
    mcpServers: Object.fromEntries(mcpServers.map((server) => [server.name, settingsOf(server)])),
  };
}

function settingsOf(server: McpServer): NonNullable<RuntimeOptions["mcpServers"]>[string] {
  const table = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ("url" in server) return { url: server.url, headers: table(server.headers) };
  return { command: server.command, args: server.args, env: table(server.env) };
}
