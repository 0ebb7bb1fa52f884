import { isDeepStrictEqual } from "node:util";
import { openRuntime } from "./assemble/runtime.js";
import { openSession, type SessionOptions } from "./assemble/session.js";
import type { Runtime, RuntimeOptions } from "./assemble/types.js";
import { UsageError } from "./core/errors.js";
import type { AgentEvent } from "./core/event.js";
import type { Image } from "./core/message.js";
import type { PermissionMode, ToolSet } from "./core/permission.js";
import type { Clearance, ToolResult, ToolSpec } from "./core/tool.js";
import { loadSettings } from "./settings/load.js";

export type { AgentEvent } from "./core/event.js";
export type { Answer, Question } from "./core/question.js";
export { defineTool, type Tool, type ToolResult } from "./core/tool.js";

export type ToolboxOptions = RuntimeOptions;

export interface Toolbox {
  readonly mode: PermissionMode;
  readonly toolSet: ToolSet;
  /** Faults in the settings that did not stop the start. */
  readonly warnings: readonly string[];
  list(): (ToolSpec & { clearance: Clearance })[];
  /** Takes a name or an alias. A failed or denied call resolves too, with `ok` false. */
  call(
    name: string,
    args?: object | string,
    options?: { signal?: AbortSignal; onEvent?(event: AgentEvent): void },
  ): Promise<ToolResult>;
  close(): Promise<void>;
}

export interface AgentOptions extends ToolboxOptions, SessionOptions {
  /** Without one, the agent makes its own from these options. With one, they choose only the model and the session. */
  toolbox?: Toolbox;
}

export interface Agent {
  /** The id to resume it by. */
  readonly session: string;
  /** One turn. Leaving the loop early cancels it. */
  run(prompt: string, options?: { signal?: AbortSignal; images?: Image[] }): AsyncIterable<AgentEvent>;
  /** Closing its toolbox does this too. */
  close(): Promise<void>;
}

/** What an agent cannot change about a toolbox that it is given. */
const TOOLBOX_OPTIONS = [
  "permission",
  "allow",
  "deny",
  "preset",
  "toolSet",
  "addDirs",
  "tools",
  "workflows",
  "mcpServers",
] as const;

const runtimes = new WeakMap<Toolbox, Runtime>();

export async function createToolbox(options: ToolboxOptions = {}): Promise<Toolbox> {
  const runtime = await openRuntime(options);
  const toolbox: Toolbox = {
    mode: runtime.mode,
    toolSet: runtime.toolSet,
    warnings: runtime.host.settings.warnings,
    list: () =>
      runtime.registry
        .list()
        .map(({ name, description, clearance, parameters }) => ({ name, description, clearance, parameters })),
    call: (name, args, { signal, onEvent } = {}) => runtime.call(name, args, { signal, emit: onEvent }),
    close: runtime.close,
  };
  runtimes.set(toolbox, runtime);
  return toolbox;
}

export async function createAgent({ toolbox, ...options }: AgentOptions = {}): Promise<Agent> {
  const runtime = toolbox ? runtimes.get(toolbox) : await openRuntime(options);
  if (!runtime) throw new UsageError("The toolbox must come from createToolbox.");
  const differs = (key: keyof ToolboxOptions): boolean =>
    options[key] !== undefined &&
    !isDeepStrictEqual(options[key], key === "permission" ? runtime.mode : runtime.options[key]);
  const ignored = toolbox && TOOLBOX_OPTIONS.find(differs);
  if (ignored) throw new UsageError(`${ignored} belongs to the toolbox. Give it to createToolbox.`);
  const settings = await loadSettings({ ...runtime.options, ...options, cwd: runtime.host.settings.cwd });
  const session = await openSession(runtime, options, settings);
  runtime.features.push({ close: session.close });
  return {
    session: session.conversation.id,
    run: (prompt, { signal, images } = {}) => session.run(prompt, { signal, images, ask: options.onAsk }),
    close: toolbox ? session.close : runtime.close,
  };
}
