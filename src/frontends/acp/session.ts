import type { AgentContext, ContentBlock, SessionUpdate, StopReason } from "@agentclientprotocol/sdk";
import type { AgentEvent, TurnEnd } from "../../core/index.js";
import { HandloomError, UsageError, warning } from "../../core/index.js";
import { planOf } from "../../features/basics/index.js";
import type { RuntimeOptions } from "../../features/feature.js";
import { interpret, openRuntime, type Runtime } from "../../runtime/runtime.js";
import { openSession, type Session } from "../../runtime/session.js";
import { showNotice } from "../cli/output.js";
import { createPickers, type Pickers } from "./choices.js";
import { editorAsker } from "./questions.js";
import { planUpdate, readPrompt, replayOf, said, updatesFor } from "./updates.js";

const STOP_REASONS: Partial<Record<TurnEnd["stop_reason"], StopReason>> = {
  done: "end_turn",
  cancelled: "cancelled",
  length: "max_tokens",
  max_rounds: "max_turn_requests",
  refusal: "refusal",
};

export interface Editor {
  client: AgentContext;
  showsNotices: boolean;
}

/** A saved session to go on with. */
export interface Resumption {
  id: string;
  /** The editor is sent its history first. */
  isReplayed: boolean;
}

/** One conversation in an editor, with a runtime of its own. */
export interface EditorSession extends Pick<Pickers, "modes" | "options" | "set"> {
  id: string;
  /** Sends the slash commands, the title, the warnings about the settings, and the models once they are found. */
  introduce(): void;
  prompt(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason>;
  cancel(): void;
  close(): Promise<void>;
}

export async function openEditorSession(
  editor: Editor,
  options: RuntimeOptions,
  saved?: Resumption,
): Promise<EditorSession> {
  const runtime = await openRuntime(options);
  try {
    const session = await openSession(runtime, { resume: saved?.id });
    const { id, messages } = session.conversation;
    if (saved && saved.id !== id) throw new UsageError(`There is no session ${saved.id}.`);
    if (saved?.isReplayed) {
      const plan = await planOf(runtime.host.store, id);
      const history = [...replayOf(messages(), runtime), ...(plan.length > 0 ? [planUpdate(plan)] : [])];
      for (const update of history) await editor.client.notify("session/update", { sessionId: id, update });
    }
    return attach(editor, runtime, session, await createPickers(runtime, session));
  } catch (error) {
    await runtime.close();
    throw error;
  }
}

function attach({ client, showsNotices }: Editor, runtime: Runtime, session: Session, pickers: Pickers): EditorSession {
  const { conversation } = session;
  const sessionId = conversation.id;
  const ask = editorAsker(client, sessionId, runtime);
  const closing = new AbortController();
  let running: { stop: AbortController; ended: Promise<unknown> } | undefined;

  /** Messages leave in order. One that fails means that the editor has gone, which ends the session anyway. */
  function send(update: SessionUpdate): void {
    client.notify("session/update", { sessionId, update }).catch(() => {});
  }

  const told = new Map(choiceUpdates(pickers).map((update) => [update.sessionUpdate, JSON.stringify(update)]));

  /** Sends those parts of the session's state that have changed. */
  function sync(...more: SessionUpdate[]): void {
    const { title } = conversation;
    const titled: SessionUpdate[] = title ? [{ sessionUpdate: "session_info_update", title }] : [];
    for (const update of [commandsUpdate(runtime), ...choiceUpdates(pickers), ...titled, ...more]) {
      const text = JSON.stringify(update);
      if (told.get(update.sessionUpdate) !== text) send(update);
      told.set(update.sessionUpdate, text);
    }
  }

  function show(event: AgentEvent): void {
    if (event.type === "notice" && showsNotices && !event.progress)
      send({ sessionUpdate: "notice", severity: event.level, title: event.text });
    else showNotice(event);
    for (const update of updatesFor(event, runtime)) send(update);
  }

  async function answer(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    const { text, images } = readPrompt(blocks);
    await runtime.start(show);
    const outcome = await interpret(runtime, text);
    if ("text" in outcome) {
      send(said(runtime.host.secrets.redact(outcome.text)));
      sync();
      return "end_turn";
    }
    await pickers.usePickedModel({ signal, emit: show });
    let end: TurnEnd | undefined;
    for await (const event of session.run(outcome.prompt, { signal, images, ask })) {
      show(event);
      if (event.type === "turn_end") end = event;
      if (event.type === "tool_end" && event.task === undefined) sync(...(await usageUpdates(session)));
    }
    if (end?.stop_reason === "refusal") {
      show(warning(end.error ?? "The model refused."));
      await withdrawPrompt(session);
    }
    sync(...(await usageUpdates(session)));
    const reason = end && STOP_REASONS[end.stop_reason];
    if (!reason) throw new HandloomError(end?.error);
    return reason;
  }

  return {
    id: sessionId,
    introduce() {
      sync();
      for (const notice of runtime.takeWarnings()) show(notice);
      // An MCP server's prompts are commands too. A failure of either shows at the first prompt.
      for (const work of [runtime.start(), pickers.findModels(closing.signal)])
        work.then(() => closing.signal.aborted || sync()).catch(() => {});
    },
    modes: pickers.modes,
    options: pickers.options,
    set(id, value) {
      pickers.set(id, value);
      sync();
    },
    async prompt(blocks, withdrawn) {
      if (running) throw new UsageError("This session is in the middle of a turn. Wait for its end, or cancel it.");
      const stop = new AbortController();
      const signal = AbortSignal.any([stop.signal, withdrawn]);
      const answered = answer(blocks, signal);
      running = { stop, ended: answered.catch(() => {}) };
      try {
        return await answered;
      } catch (error) {
        if (signal.aborted) return "cancelled";
        throw error;
      } finally {
        running = undefined;
      }
    },
    cancel: () => running?.stop.abort(),
    async close() {
      closing.abort();
      running?.stop.abort();
      await running?.ended;
      // Background tasks end with the runtime, and until then they use the session's model.
      await runtime.close();
      await session.close();
    },
  };
}

/** Editors know the mode from either of two lists. */
function choiceUpdates({ modes, options }: Pickers): SessionUpdate[] {
  return [
    { sessionUpdate: "current_mode_update", currentModeId: modes().currentModeId },
    { sessionUpdate: "config_option_update", configOptions: options() },
  ];
}

function commandsUpdate(runtime: Runtime): SessionUpdate {
  const availableCommands = runtime
    .commands()
    .map(({ name, description, hint }) => ({ name, description, input: hint ? { hint } : undefined }));
  return { sessionUpdate: "available_commands_update", availableCommands };
}

async function usageUpdates({ model, usage, measure }: Session): Promise<SessionUpdate[]> {
  if (!model) return [];
  const cost = usage.cost_usd === undefined ? undefined : { amount: usage.cost_usd, currency: "USD" };
  return [{ sessionUpdate: "usage_update", used: (await measure()).total, size: model.contextTokens, cost }];
}

/** The editor takes a refused prompt off the screen. Once calls have run it stays, or the model would not know of them. */
async function withdrawPrompt({ conversation }: Session): Promise<void> {
  const messages = conversation.messages();
  const at = messages.findLastIndex((message) => message.role === "user" && !message.injected);
  if (at >= 0 && !messages.slice(at).some(({ role }) => role === "tool"))
    await conversation.replace(messages.slice(0, at));
}
