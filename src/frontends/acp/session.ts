import { setImmediate } from "node:timers/promises";
import type {
  AgentContext,
  ContentBlock,
  PermissionOption,
  RequestPermissionRequest,
  SessionModeState,
  SessionUpdate,
  StopReason,
} from "@agentclientprotocol/sdk";
import type { AgentEvent, Asker, PermissionMode, Question, TurnEnd } from "../../core/index.js";
import { HandloomError, PERMISSION_MODES, UsageError } from "../../core/index.js";
import { planOf } from "../../features/basics/index.js";
import type { RuntimeOptions } from "../../features/feature.js";
import { interpret, openRuntime, type Runtime } from "../../runtime/runtime.js";
import { openSession, type Session } from "../../runtime/session.js";
import { showNotice } from "../cli/output.js";
import { describeCall, fenced, planUpdate, readPrompt, replayOf, said, textContent, updatesFor } from "./updates.js";

const MODES: Record<PermissionMode, { name: string; description: string }> = {
  "read-only": { name: "Read only", description: "Nothing is written or run." },
  ask: { name: "Ask", description: "Asks before it writes or runs anything." },
  "workspace-write": { name: "Workspace", description: "Writes inside the workspace, and runs commands in a sandbox." },
  "danger-full-access": { name: "Full access", description: "Writes anywhere, with no sandbox." },
};

const STOP_REASONS: Partial<Record<TurnEnd["stop_reason"], StopReason>> = {
  done: "end_turn",
  cancelled: "cancelled",
  length: "max_tokens",
  max_rounds: "max_turn_requests",
};

const NO_TEXT_FIELD = "(Not yet: the editor has no field for an answer. End your turn with the question.)";

export interface Editor {
  client: AgentContext;
  showsNotices: boolean;
}

/** One conversation in an editor, with a runtime of its own. */
export interface EditorSession {
  id: string;
  /** Sends the slash commands, and the warnings about the settings. */
  introduce(): void;
  modes(): SessionModeState;
  setMode(mode: string): void;
  prompt(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason>;
  cancel(): void;
  close(): Promise<void>;
}

/** With `resume`, the editor is sent that session's history first. */
export async function openEditorSession(
  editor: Editor,
  options: RuntimeOptions,
  resume?: string,
): Promise<EditorSession> {
  const runtime = await openRuntime(options);
  try {
    const session = await openSession(runtime, { resume });
    const { id, messages } = session.conversation;
    if (resume !== undefined && resume !== id) throw new UsageError(`There is no session ${resume}.`);
    const plan = resume ? await planOf(runtime.host.store, id) : [];
    const history = [...replayOf(messages(), runtime), ...(plan.length > 0 ? [planUpdate(plan)] : [])];
    for (const update of history) await editor.client.notify("session/update", { sessionId: id, update });
    return attach(editor, runtime, session);
  } catch (error) {
    await runtime.close();
    throw error;
  }
}

function attach({ client, showsNotices }: Editor, runtime: Runtime, session: Session): EditorSession {
  const sessionId = session.conversation.id;
  const ask = editorAsker(client, sessionId, runtime);
  let running: { stop: AbortController; ended: Promise<unknown> } | undefined;

  /** Messages leave in order. One that fails means that the editor has gone, which ends the session anyway. */
  function send(update: SessionUpdate): void {
    client.notify("session/update", { sessionId, update }).catch(() => {});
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
      return "end_turn";
    }
    let end: TurnEnd | undefined;
    for await (const event of session.run(outcome.prompt, { signal, images, ask })) {
      show(event);
      if (event.type === "turn_end") end = event;
    }
    const reason = end && STOP_REASONS[end.stop_reason];
    if (!reason) throw new HandloomError(end?.error);
    return reason;
  }

  return {
    id: sessionId,
    introduce() {
      const availableCommands = runtime.commands().map(({ name, description }) => ({ name, description }));
      send({ sessionUpdate: "available_commands_update", availableCommands });
      for (const notice of runtime.takeWarnings()) show(notice);
    },
    modes: () => ({
      currentModeId: runtime.mode,
      availableModes: PERMISSION_MODES.map((id) => ({ id, ...MODES[id] })),
    }),
    setMode(id) {
      const mode = PERMISSION_MODES.find((each) => each === id);
      if (!mode) throw new UsageError(`There is no mode ${id}. Use one of ${PERMISSION_MODES.join(", ")}.`);
      runtime.setMode(mode);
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
      running?.stop.abort();
      await running?.ended;
      // Background tasks end with the runtime, and until then they use the session's model.
      await runtime.close();
      await session.close();
    },
  };
}

/** Puts the gate's questions, and the model's that have options, as permission requests. */
function editorAsker(client: AgentContext, sessionId: string, runtime: Runtime): Asker {
  return async (question, cancellationSignal) => {
    const { id, permission } = question;
    const options = optionsOf(question);
    if (options.length === 0) return NO_TEXT_FIELD;
    // The call's own announcement is still on its way through the stream of events.
    await setImmediate();
    const preview =
      permission?.preview && fenced(permission.preview, permission.preview.includes("\n@@ ") ? "diff" : "");
    const toolCall = {
      toolCallId: id,
      ...(permission ? describeCall(permission.tool, permission.arguments, runtime) : { title: question.question }),
      content: [question.question, preview].flatMap((text) => (text ? textContent(text) : [])),
    };
    const request: RequestPermissionRequest = { sessionId, toolCall, options };
    const { outcome } = await client.request("session/request_permission", request, { cancellationSignal });
    const chosen = outcome.outcome === "selected" && options.find(({ optionId }) => optionId === outcome.optionId);
    return chosen ? chosen.optionId : undefined;
  };
}

function optionsOf({ options, permission }: Question): PermissionOption[] {
  if (!permission) return options.map((name) => ({ optionId: name, name, kind: "allow_once" }));
  const answers: PermissionOption[] = [
    { optionId: "once", name: "Allow once", kind: "allow_once" },
    { optionId: "session", name: `Allow ${permission.scope} for this session`, kind: "allow_always" },
    { optionId: "always", name: `Always allow ${permission.scope}`, kind: "allow_always" },
    { optionId: "everywhere", name: `Allow ${permission.scope} in every project`, kind: "allow_always" },
    { optionId: "no", name: "Deny", kind: "reject_once" },
  ];
  return answers.filter(({ optionId }) => options.includes(optionId));
}
