import { isDeepStrictEqual } from "node:util";
import type { XStatic } from "typebox/schema";
import type {
  AgentEvent,
  Clearance,
  CommonParts,
  Image,
  Message,
  ObjectSchema,
  OwnModel,
  PermissionMode,
  StandardSchema,
  Tool,
  ToolResult,
  ToolSet,
  ToolSpec,
  UserCommand,
} from "./core/index.js";
import { isRecord, listingOf, stricter, UsageError } from "./core/index.js";
import type { RuntimeOptions } from "./features/feature.js";
import type { RunHistory, Workflows } from "./frontends/library/types.js";
import { workflowParts } from "./frontends/library/workflows.js";
import { adoptModel, withKey } from "./models/own.js";
import { loadSettings } from "./runtime/features.js";
import { wasLeftPlanning } from "./runtime/plan-mode.js";
import { openRuntime, type Runtime } from "./runtime/runtime.js";
import { openSession } from "./runtime/session.js";
import type { LibraryOptions, SessionOptions } from "./settings/overrides.js";
import type { Settings } from "./settings/settings.js";

export type { AgentEvent } from "./core/event.js";
export type { Message } from "./core/message.js";
export type { ModelRequest, OwnModel } from "./core/model.js";
export type { Answer, Question } from "./core/permission.js";
export type { Tool, ToolResult } from "./core/tool.js";
export type { RunRecord, RunReport, RunSummary, WorkflowCheck } from "./frontends/library/types.js";

/** A tool whose `run` may also return data. */
type OwnTool<Args, Schema> = Omit<Tool<Args>, "parameters" | "outputSchema" | "run"> & {
  parameters: Schema;
  outputSchema?: ObjectSchema | StandardSchema;
  run(...given: Parameters<Tool<Args>["run"]>): unknown;
};

/** Types a tool's arguments from its JSON Schema or its Standard Schema. */
export function defineTool<Args>(tool: OwnTool<Args, StandardSchema<Args>>): Tool;
export function defineTool<const Schema extends ObjectSchema>(tool: OwnTool<XStatic<Schema>, Schema>): Tool;
export function defineTool(tool: unknown): Tool {
  return tool as Tool;
}

export interface ToolboxOptions extends LibraryOptions {
  extensions?: Extension[];
}

/** What an extension is given. */
export interface ExtensionContext {
  /** The working folder. */
  cwd: string;
  /** Tells the user of a fault. */
  warn(text: string): void;
  /** Runs a tool through the gate. */
  call(name: string, args?: object, options?: { signal?: AbortSignal }): Promise<ToolResult>;
}

/** Adds tools, commands, instructions and handlers. It is the default export of an extension's file. */
export type Extension = (context: ExtensionContext) => ExtensionParts | Promise<ExtensionParts>;
export interface ExtensionParts extends Omit<CommonParts, "commands"> {
  commands?: (Omit<UserCommand, "run"> & { run(input: string): CommandAnswer | Promise<CommandAnswer> })[];
}
type CommandAnswer = string | Awaited<ReturnType<UserCommand["run"]>>;

/** The library's view of a runtime. */
export interface Toolbox {
  readonly mode: PermissionMode;
  readonly toolSet: ToolSet;
  /** Faults that did not stop the start: in the settings, an extension or an MCP server. */
  readonly warnings: readonly string[];
  list(): (ToolSpec & { clearance: Clearance })[];
  /** Takes a name or an alias. A failed or denied call resolves too, with `ok` false. */
  call(
    name: string,
    args?: object | string,
    options?: { signal?: AbortSignal; onEvent?(event: AgentEvent): void },
  ): Promise<ToolResult>;
  workflows: Workflows;
  runs: RunHistory;
  close(): Promise<void>;
}

export interface AgentOptions extends Omit<ToolboxOptions, "model">, SessionOptions {
  model?: string | OwnModel;
  /** In place of the backend's variable. */
  apiKey?: string;
  temperature?: number;
  /** What was said before the first prompt. */
  messages?: (Message | { role: "assistant"; text: string })[];
  /** Without one, the agent makes its own from these options. With one, they choose the model, the session and the `agent`. */
  toolbox?: Toolbox;
}

export interface TurnOptions {
  signal?: AbortSignal;
  images?: Image[];
  /** A JSON Schema or a Standard Schema. The answer must fit it, and `turn_end.value` has it as data. */
  schema?: object;
}

export interface Agent {
  /** The id to resume it by. */
  readonly session: string;
  /** One turn. Leaving the loop early cancels it. */
  run(prompt: string, options?: TurnOptions): AsyncIterable<AgentEvent>;
  /** The conversation so far, in the form that `messages` takes. */
  messages(): Message[];
  /** Closing its toolbox does this too. */
  close(): Promise<void>;
}

/** What an agent cannot change about a toolbox that it is given. */
const TOOLBOX_OPTIONS = [
  "permission",
  "allow",
  "deny",
  "allowHosts",
  "preset",
  "toolSet",
  "addDirs",
  "tools",
  "workflows",
  "extensions",
  "trust",
  "mcpServers",
] as const;

const RUNTIME = Symbol("runtime");

export async function createToolbox(options: ToolboxOptions = {}): Promise<Toolbox> {
  const runtime = await openRuntime(options as RuntimeOptions);
  const warnings: string[] = [];
  await runtime.start((event) => event.type === "notice" && warnings.push(event.text));
  const toolbox: Toolbox = {
    mode: runtime.mode,
    toolSet: runtime.toolSet,
    warnings,
    list: () => runtime.registry.list().map(listingOf),
    call: (name, args, { signal, onEvent } = {}) => runtime.call(name, args, { signal, emit: onEvent }),
    ...workflowParts(runtime),
    close: runtime.close,
  };
  return Object.defineProperty(toolbox, RUNTIME, { value: runtime });
}

export async function createAgent(given: AgentOptions = {}): Promise<Agent> {
  const { toolbox, model, apiKey, temperature, messages = [], ...rest } = given;
  const options = { ...rest, ...(typeof model === "string" && { model }) };
  if (temperature !== undefined && !(temperature >= 0)) throw new UsageError("temperature must be a number from 0.");
  const earlier = messages.map(checkMessage);
  const shared = toolbox && sharedRuntime(toolbox, options);
  if (apiKey !== undefined) options.env = withKey(apiKey, await loadSettings({ ...shared?.options, ...options }));
  const settings = shared && (await loadSettings({ ...shared.options, ...options, cwd: shared.cwd }));
  const runtime =
    shared && settings ? await runtimeFor(settings, shared, options) : await openRuntime(options as RuntimeOptions);
  const closeOwn = async (): Promise<void> => (runtime === shared ? undefined : runtime.close());
  const detach = runtime === shared ? undefined : shared?.onClose(closeOwn);
  try {
    // Its warnings go with the first turn's events.
    await runtime.start();
    const ownModel = typeof model === "object" ? adoptModel(model, settings ?? runtime.host.settings) : undefined;
    const session = await openSession(runtime, { ...options, temperature, ownModel, messages: earlier }, settings);
    return {
      session: session.conversation.id,
      run: (prompt, more) => session.run(prompt, { ...more, ask: options.onAsk }),
      messages: () => structuredClone(session.conversation.messages()),
      async close() {
        detach?.();
        await session.close();
        await closeOwn();
      },
    };
  } catch (error) {
    detach?.();
    await closeOwn();
    throw error;
  }
}

function checkMessage(message: unknown, index: number): Message {
  const { role, text, callId } = isRecord(message) ? message : ({} as Record<string, unknown>);
  const isSound = role === "user" || role === "assistant" || (role === "tool" && typeof callId === "string");
  if (isSound && typeof text === "string")
    return { ...(role === "assistant" && { calls: [] }), ...(message as Message) };
  throw new UsageError(
    `messages[${index}] must be { role: "user" or "assistant", text }. A system prompt goes in system.`,
  );
}

function sharedRuntime(toolbox: Toolbox, options: ToolboxOptions): Runtime {
  const runtime = (toolbox as { [RUNTIME]?: Runtime })[RUNTIME];
  if (!runtime) throw new UsageError("The toolbox must come from createToolbox.");
  const ignored = TOOLBOX_OPTIONS.find(
    (key) =>
      options[key] !== undefined &&
      !isDeepStrictEqual(options[key], key === "permission" ? runtime.mode : runtime.options[key]),
  );
  if (ignored) throw new UsageError(`${ignored} belongs to the toolbox. Give it to createToolbox.`);
  return runtime;
}

/** Another agent has its own state, tool set and mode, so it gets a runtime of its own, never looser than the toolbox. */
async function runtimeFor(
  settings: Settings,
  shared: Runtime,
  options: ToolboxOptions & SessionOptions,
): Promise<Runtime> {
  const {
    agentName,
    agent: { permission },
  } = shared.host.settings;
  // A session that goes back to plan mode must not take the toolbox with it.
  const isPlanning = !options.permission && (await wasLeftPlanning(shared, options));
  if (settings.agentName === agentName && settings.agent.permission === permission && !isPlanning) return shared;
  // The toolbox's own `permission` option would hide what the settings say of this agent.
  const own = await loadSettings({
    ...shared.options,
    permission: undefined,
    preset: undefined,
    agent: settings.agentName,
    env: options.env ?? shared.options.env,
  });
  return shared.fork(settings, {
    maxMode: isPlanning ? stricter("plan", own.agent.permission) : own.agent.permission,
    toolSet: own.agent.tools === "lean" ? "lean" : undefined,
  });
}
