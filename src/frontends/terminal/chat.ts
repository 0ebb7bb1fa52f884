import { didYouMean, info, messageOf, type Turn, UsageError, warning } from "../../core/index.js";
import { addTurns } from "../../features/undo/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import { openSession } from "../../runtime/session.js";
import type { SessionOptions } from "../../settings/overrides.js";
import { allCommands, parseCommand } from "./commands/index.js";
import { readMentions } from "./mentions.js";
import { ensureModel, useModel } from "./models.js";
import type { Chat, Display, Withdraw } from "./types.js";

export async function openChat(runtime: Runtime, options: SessionOptions, display: Display): Promise<Chat> {
  let session = await openSession(runtime, options);
  let isInTurn = false;
  let shellTurn: Turn | undefined;

  async function send(prompt: string, signal: AbortSignal): Promise<boolean> {
    if (!(await ensureModel(chat, signal))) return false;
    const { files, images } = await readMentions(chat, prompt, signal);
    for (const file of files) session.attachments.add(file);
    let isDone = false;
    for await (const event of session.run(prompt, { signal, images, ask: display.ask })) {
      await display.show(event);
      if (event.task !== undefined) continue;
      isInTurn = event.type !== "turn_end";
      if (event.type === "turn_end") isDone = event.stop_reason === "done";
    }
    return isDone;
  }

  async function prepareSteering(text: string, signal: AbortSignal): Promise<() => Withdraw> {
    const { files, images } = await readMentions(chat, text, signal);
    return () => {
      for (const file of files) session.attachments.add(file);
      const withdraw = session.steer(text, images);
      return () => {
        for (const file of files) session.attachments.delete(file);
        return withdraw();
      };
    };
  }

  async function runShell(command: string, signal: AbortSignal): Promise<boolean> {
    if (!command) throw new UsageError("Put a command after the !, as in: !git status");
    if (!runtime.dispatcher.has("bash_exec")) throw new UsageError("The shell is turned off here. See /tools.");
    const emit: Turn["emit"] = (event) =>
      void display.show(event.type === "tool_end" ? { ...event, details: { ...event.details, whole: true } } : event);
    // The user typed it, so whatever the gate would ask them is answered.
    shellTurn = runtime.beginTurn({
      session: session.conversation.id,
      title: command,
      signal,
      emit,
      ask: () => true,
      isDirect: true,
    });
    // A store that is locked must not hold up the command.
    const noted = addTurns(runtime.host, session.conversation.id, [
      { turn: shellTurn.id, at: Date.now(), title: command },
    ]);
    noted.catch(() => {});
    const request = { id: shellTurn.id, name: "bash_exec", arguments: { command } };
    const { text } = await runtime.dispatcher.call(request, shellTurn);
    shellTurn = undefined;
    session.attachments.add(`The user ran a command:\n$ ${command}\n${text}`);
    await noted;
    return !signal.aborted;
  }

  async function perform(line: string, signal: AbortSignal): Promise<boolean> {
    if (line.startsWith("!")) return runShell(line.slice(1).trim(), signal);
    const typed = parseCommand(line);
    if (!typed) return send(line, signal);
    const command = chat.commands().find(({ name }) => name.toLowerCase() === typed.name);
    if (!command) {
      const names = chat.commands().map(({ name }) => `/${name}`);
      throw new UsageError(`There is no /${typed.name}.${didYouMean(`/${typed.name}`, names) || " See /help."}`);
    }
    const outcome = await command.run(chat, typed.input, signal);
    if (typeof outcome === "object") return send(outcome.prompt, signal);
    if (outcome) display.say(outcome);
    return true;
  }

  const chat: Chat = {
    runtime,
    display,
    get session() {
      return session;
    },
    pasted: new Map(),
    commands: () => allCommands(runtime),
    prepareSteering,
    isInTurn: () => isInTurn,
    enter: (line, signal) =>
      runtime.host.waiters
        .during({ signal, emit: display.show }, () => perform(line, signal))
        .catch(async (error) => {
          await display.show(
            signal.aborted ? info("Cancelled.") : warning(runtime.host.secrets.redact(messageOf(error))),
          );
          return false;
        }),
    async switchTo(wanted, signal) {
      const previous = session;
      session = await openSession(runtime, wanted);
      session.thinking = previous.thinking;
      session.attachments.clear();
      await previous.close();
      for (const notice of runtime.takeWarnings()) await display.show(notice);
      if (previous.model) await useModel(chat, signal, { backend: previous.model.backend, model: previous.model.name });
    },
    interrupt: () => (shellTurn ? runtime.dispatcher.interrupt(shellTurn) : session.interrupt()),
    detach: () => (shellTurn ? runtime.dispatcher.detach(shellTurn) : session.detach()),
  };
  return chat;
}
