import { createTurnRunner, type ModelSetup, type TurnRunner } from "../agent/agent.js";
import { limitCost } from "../agent/budget.js";
import type { ContextUse } from "../agent/context.js";
import { type Conversation, openConversation } from "../agent/conversation.js";
import { baseInstructions } from "../agent/instructions.js";
import type {
  AgentEvent,
  Asker,
  Emit,
  Image,
  Message,
  Model,
  ModelListener,
  PermissionMode,
  Thinking,
  ToolSpec,
  Turn,
  TurnHandlers,
} from "../core/index.js";
import { summarise, UsageError } from "../core/index.js";
import type { Host } from "../host/host.js";
import { openAgentModel } from "../models/agent-model.js";
import type { ModelChoice } from "../models/backends.js";
import type { Settings } from "../settings/settings.js";
import { streamEvents } from "./events.js";
import { reportOutcome } from "./outcome.js";
import { keepPlanMode } from "./plan-mode.js";
import type { Runtime } from "./runtime.js";
import { chooseSession, type SessionChoice } from "./saved-sessions.js";

export interface PromptOptions {
  signal?: AbortSignal;
  images?: Image[];
  ask?: Asker;
  /** A JSON Schema or a Standard Schema that the answer must fit. */
  schema?: object;
}

/** What only a program can give a session. */
export interface SessionSetup extends SessionChoice {
  /** A session that goes on if it exists, and else begins. */
  id?: string;
  /** What was said before its first prompt. */
  messages?: Message[];
  temperature?: number;
  /** In place of the one in the settings. */
  ownModel?: Model;
}

/** A saved conversation with a model. It runs one thing at a time. */
export interface Session extends Pick<TurnRunner, "steer" | "usage"> {
  conversation: Conversation;
  thinking: Thinking;
  /** Files and command output for the model. They travel as a reminder, so the prompt stays as it was typed. */
  attachments: Set<string>;
  /** Unset until the first turn or `useModel`. */
  readonly model?: Model;
  /** Opens the chosen model, or the one in the settings, and closes the one before. */
  useModel(listener: ModelListener, choice?: ModelChoice): Promise<Model>;
  /** Changes the runtime's mode at the user's word. Plan mode is then still on after a resume. */
  setMode(mode: PermissionMode): void;
  /** Throws only if the turn cannot start. After that, a failure is in `turn_end`. */
  run(prompt: string, options?: PromptOptions): AsyncGenerator<AgentEvent>;
  /** Emits no notice when there is nothing to summarise. */
  compact(options?: PromptOptions & { focus?: string }): AsyncGenerator<AgentEvent>;
  measure(ask?: Asker): Promise<ContextUse>;
  /** The tools that the model is shown. */
  tools(ask?: Asker): Promise<readonly ToolSpec[]>;
  /** Cancels the running calls; the turn goes on. False if none is running. */
  interrupt(): boolean;
  /** Sends the running command to the background. */
  detach(): void;
  /** Closing its runtime does this too. */
  close(): Promise<void>;
}

/** `settings` may differ from the runtime's in what concerns the model and the prompt. */
export async function openSession(
  runtime: Runtime,
  options: SessionSetup = {},
  settings: Settings = runtime.host.settings,
): Promise<Session> {
  const { host, dispatcher, features } = runtime;
  const { store, secrets } = host;
  const storage = { sessions: store.sessions, records: store.records("session"), secrets, workspace: settings.cwd };
  const conversation = await openConversation(options.id ?? (await chooseSession(runtime, options)), storage);
  if (options.sessionName) await conversation.rename(options.sessionName);
  const saveMode = keepPlanMode(runtime, conversation, options.permission);
  // Not waited for: tools that are still on their way do not hold up a prompt.
  void runtime.start();
  const ofFeatures = await runtime.instructions({ isSubagent: false, has: dispatcher.has });
  const attachments = new Set<string>();
  const ownReminders: TurnHandlers = {
    remind(turn) {
      for (const notice of runtime.takeWarnings()) turn.emit(notice);
      const text = [...attachments].join("\n\n");
      attachments.clear();
      return text;
    },
  };
  const outcome = reportOutcome(host);
  const agent = createTurnRunner({
    conversation,
    dispatcher,
    handlers: [...features, ownReminders, outcome],
    sections: [...(await baseInstructions({ ...host, settings })), ...ofFeatures],
    toolSet: () => runtime.toolSet,
    maxRounds: settings.agent.max_rounds,
    host,
  });
  let model = options.ownModel;
  const earlier = [...(options.messages ?? [])];
  let current: Turn | undefined;

  async function useModel(listener: ModelListener, choice?: ModelChoice): Promise<Model> {
    const opened = await openAgentModel(settings, listener, choice);
    await model?.close();
    model = opened;
    return opened;
  }

  function inTurn(
    title: string,
    { signal, ask = runtime.options.onAsk }: PromptOptions,
    work: (setup: ModelSetup, turn: Turn) => Promise<unknown>,
  ): AsyncGenerator<AgentEvent> {
    return streamEvents(async (emit: Emit, left) => {
      if (current)
        throw new UsageError("This agent is in the middle of a turn. Wait for its end, or create another agent.");
      const turn = runtime.beginTurn({
        session: conversation.id,
        title,
        ask,
        emit(event) {
          outcome.see(event);
          emit(event);
        },
        signal: signal ? AbortSignal.any([signal, left]) : left,
      });
      current = limitCost(turn, settings.agent.max_cost);
      try {
        const opened = model ?? (await useModel(turn, await rememberedModel(host, settings)));
        turn.model = opened;
        const setup = { model: opened, thinking: session.thinking, temperature: options.temperature };
        await host.waiters.during(turn, async () => {
          await saveMode();
          await work(setup, turn).finally(saveMode);
        });
      } finally {
        current = undefined;
      }
    });
  }

  const look = (ask?: Asker): Turn => runtime.beginTurn({ session: conversation.id, title: "look", ask });

  const session: Session = {
    conversation,
    attachments,
    thinking: settings.agent.thinking,
    get usage() {
      return agent.usage;
    },
    get model() {
      return model;
    },
    useModel,
    setMode(mode) {
      runtime.setMode(mode);
      if (conversation.title) void saveMode();
    },
    steer: agent.steer,
    run: (text, options = {}) =>
      inTurn(summarise(host.secrets.redact(text), 72), options, async (setup, turn) => {
        const { images, schema } = options;
        const form = schema === undefined ? undefined : (await import("../agent/answer.js")).answerForm(schema);
        await agent.run({ text, images, form, earlier: earlier.splice(0) }, setup, turn);
      }),
    compact: (options = {}) => inTurn("compact", options, (setup, turn) => agent.compact(setup, turn, options.focus)),
    measure: (ask) => agent.measure(look(ask)),
    tools: async (ask) => (await agent.preamble(look(ask))).tools,
    interrupt: () => current !== undefined && dispatcher.interrupt(current),
    detach: () => current && dispatcher.detach(current),
    async close() {
      detachFromRuntime();
      await model?.close();
    },
  };
  const detachFromRuntime = runtime.onClose(session.close);
  return session;
}

/** What the user picked in the terminal, for as long as the settings name no model. */
export async function rememberedModel({ store }: Host, { agent }: Settings): Promise<ModelChoice | undefined> {
  return agent.backend || agent.model || agent.base_url
    ? undefined
    : store.records<ModelChoice>("preference").get("user", "model");
}
