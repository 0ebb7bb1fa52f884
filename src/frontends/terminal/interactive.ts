import { setTimeout as sleep } from "node:timers/promises";
import { matchesKey } from "@earendil-works/pi-tui";
import { type AgentEvent, type Message, messageOf, NO_USAGE, plural, warning } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { SessionOptions } from "../../settings/overrides.js";
import { eventsOf } from "../replay.js";
import { openChat } from "./chat.js";
import { createDialogs } from "./input/dialogs.js";
import { createDraft } from "./input/draft.js";
import { ensureModel } from "./models.js";
import { createInputQueue } from "./queue.js";
import { dim } from "./text.js";
import { createTty } from "./tty.js";
import { banner, createFooter, queuedRows, statusRow } from "./view/footer.js";
import { createTranscript, type Transcript } from "./view/transcript.js";

const TICK_MS = 100;
/** How long an exit waits for cancelled work to end. */
const LAST_WORDS_MS = 5000;
/** Below this, rows are laid out for this width and clipped. */
const MIN_WIDTH = 12;
/** How many of a saved conversation's prompts are shown again. */
const MAX_PROMPTS = 20;

/** The full terminal: a transcript in the scrollback, and below it what is running, the draft and the footer. */
export async function runInteractive(runtime: Runtime, options: SessionOptions): Promise<number> {
  let exit = (_code: number): void => {};
  const exitCode = new Promise<number>((resolve) => {
    exit = resolve;
  });
  const tty = createTty({ liveRows, onKey, onHangUp: () => exit(1) });
  const { screen, terminal } = tty;
  const width = (): number => Math.max(terminal.columns, MIN_WIDTH);
  const transcript = createTranscript(screen.print, width);
  const dialogs = createDialogs({ transcript, terminal, refresh: screen.refresh, isTyping: () => draft.isInUse() });
  const chat = await openChat(runtime, options, {
    isInteractive: true,
    show,
    say: transcript.say,
    replay: (messages) => replay(messages, transcript),
    pick: dialogs.pick,
    ask: dialogs.ask,
    exit: () => exit(0),
  });
  const footer = createFooter(chat, screen.refresh);
  const draft = await createDraft(chat, tty, (text) => queue.submit(text));
  const queue = createInputQueue(chat, {
    onEntered: transcript.echo,
    onReturned: draft.restore,
    onChange: footer.update,
  });
  let isAboutToExit = false;

  async function show(event: AgentEvent): Promise<void> {
    if (event.type === "steered") return void (event.task === undefined && queue.steered(event.text));
    await transcript.show(event);
    if (event.type === "turn_start") queue.steer();
    if (event.type === "tool_end" || event.type === "turn_start") footer.update();
    screen.refresh();
  }

  function liveRows(): string[] {
    const dialog = dialogs.rows(width());
    if (dialog) return ["", ...dialog];
    const since = queue.busySince();
    // A quick command is over before its status could be read.
    const status =
      since !== undefined && Date.now() - since > TICK_MS ? ["", statusRow(transcript.activity(), since)] : [];
    const work = [...transcript.liveRows(), ...status];
    const below = isAboutToExit ? ["  Press Ctrl+C again to exit."] : footer.rows(width());
    return [...work, ...queuedRows(queue.waiting()), "", ...draft.rows(width(), since === undefined), "", ...below];
  }

  function onKey(key: string): void {
    const isBusy = queue.busySince() !== undefined;
    const wasAboutToExit = isAboutToExit;
    isAboutToExit = false;
    if (dialogs.take(key)) return;
    if (matchesKey(key, "ctrl+c")) {
      if (isBusy) void (chat.interrupt() || queue.cancel());
      else if (!draft.isEmpty()) draft.clear();
      else if (wasAboutToExit) exit(0);
      else isAboutToExit = true;
    } else if (matchesKey(key, "ctrl+z")) {
      if (isBusy) chat.detach();
      else void tty.suspend();
    } else if (matchesKey(key, "escape") && isBusy) void queue.cancel();
    else if (matchesKey(key, "ctrl+d") && draft.isEmpty()) exit(0);
    else if (matchesKey(key, "up") && draft.isEmpty() && queue.waiting().length > 0) draft.restore(queue.recall());
    else draft.press(key);
  }

  tty.open();
  transcript.say(banner(runtime.host.settings));
  // Tools that are still on their way do not hold up the prompt.
  runtime.start(show).catch((error) => show(warning(messageOf(error))));
  queue.start(async (signal) => {
    await chat.display.replay(chat.session.conversation.messages());
    return ensureModel(chat, signal).catch(async (error) => {
      if (!signal.aborted) await show(warning(`${messageOf(error)} /model chooses another.`));
      return false;
    });
  });
  const ticker = setInterval(() => queue.busySince() !== undefined && screen.refresh(), TICK_MS);

  const code = await exitCode;
  await Promise.race([queue.cancel(), sleep(LAST_WORDS_MS)]);
  clearInterval(ticker);
  footer.close();
  const { conversation } = chat.session;
  if (conversation.messages().length > 0) transcript.say(`To go on later: handloom --resume ${conversation.id}`);
  await tty.close();
  return code;
}

/** Shows the end of a saved conversation. */
async function replay(messages: Message[], transcript: Transcript): Promise<void> {
  const prompts = messages.filter((message) => message.role === "user" && !message.injected);
  const first = prompts.length > MAX_PROMPTS ? prompts.at(-MAX_PROMPTS) : undefined;
  if (first) transcript.say(dim(`… ${plural(prompts.length - MAX_PROMPTS, "earlier prompt")}`));
  for (const message of messages.slice(first ? messages.indexOf(first) : 0)) {
    if (message.role !== "user") for (const event of eventsOf(message)) await transcript.show(event);
    else if (!message.injected) transcript.echo(message.text);
  }
  await transcript.show({ type: "turn_end", answer: "", stop_reason: "done", usage: NO_USAGE });
}
