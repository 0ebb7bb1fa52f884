import { setTimeout as sleep } from "node:timers/promises";
import { matchesKey } from "@earendil-works/pi-tui";
import { type AgentEvent, type Message, messageOf, NO_USAGE, plural, warning } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import { eventsOf } from "../replay.js";
import { createAttention } from "./attention.js";
import { openChat } from "./chat.js";
import { resumePicked } from "./commands/sessions.js";
import { editOutside } from "./input/desktop.js";
import { createDialogs } from "./input/dialogs.js";
import { createDraft } from "./input/draft.js";
import { createKeys } from "./input/keys.js";
import { createReader } from "./input/reader.js";
import { ensureModel } from "./models.js";
import { createInputQueue } from "./queue.js";
import { dim, foldRows } from "./text.js";
import { createTty } from "./tty.js";
import type { Chat, Page, TerminalOptions } from "./types.js";
import { banner, createFooter, queuedRows, statusRow } from "./view/footer.js";
import { createTranscript, type Transcript } from "./view/transcript.js";

const TICK_MS = 100;
/** How long an exit waits for cancelled work to end. */
const LAST_WORDS_MS = 5000;
/** Below this, rows are laid out for this width and clipped. */
const MIN_WIDTH = 12;
/** What the draft, the footer and the gaps between them take. */
const LIVE_ROWS = 8;
/** How many of a saved conversation's prompts are shown again. */
const MAX_PROMPTS = 20;

/** The full terminal: a transcript in the scrollback, and below it what is running, the draft and the footer. */
export async function runInteractive(runtime: Runtime, options: TerminalOptions): Promise<number> {
  let exit = (_code: number): void => {};
  const exitCode = new Promise<number>((resolve) => {
    exit = resolve;
  });
  const tty = createTty({ liveRows, onKey, onHangUp: () => exit(1) });
  const { screen, terminal } = tty;
  const width = (): number => Math.max(terminal.columns, MIN_WIDTH);
  const transcript = createTranscript(screen.print, width, () => chat.session.conversation.id);
  const attention = createAttention(terminal, runtime.host.settings);
  const dialogs = createDialogs({
    transcript,
    terminal,
    refresh: screen.refresh,
    isTyping: () => draft.isInUse() || tty.isLent(),
    edit: (text) => editOutside(chat, tty, text),
    onQuestion: attention.ringWhenAway,
  });
  const reader = createReader(tty, () => (dialogs.isOpen() ? "A question is waiting" : undefined));
  const chat: Chat = await openChat(runtime, options.isPicked ? {} : options, {
    isInteractive: true,
    show,
    say: transcript.say,
    replay: (messages) => replay(messages, transcript),
    pick: dialogs.pick,
    ask: dialogs.ask,
    page,
    propose: (text) => draft.restore([text]),
    copy: (text) => terminal.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`),
    exit: () => exit(0),
  });
  const footer = createFooter(chat, screen.refresh);
  const draft = await createDraft(chat, tty, (text) => queue.submit(text));
  const queue = createInputQueue(chat, {
    onEntered: transcript.echo,
    onReturned: draft.restore,
    onChange: footer.update,
  });
  const keys = createKeys({ chat, tty, draft, queue, onChange: footer.update });
  let turnBegan = 0;

  async function show(event: AgentEvent): Promise<void> {
    if (event.type === "steered") return void (event.task === undefined && queue.steered(event.text));
    await transcript.show(event);
    if (event.type === "turn_start") queue.steer();
    if (event.type === "turn_start" && event.task === undefined) turnBegan = Date.now();
    if (event.type === "turn_end" && event.task === undefined) attention.ring(event.error ?? event.answer);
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
    const hint = keys.hint();
    const below = hint ? [`  ${hint}`] : footer.rows(width());
    return [...work, ...queuedRows(queue.waiting()), "", ...draft.rows(width(), since === undefined), "", ...below];
  }

  function onKey(key: string): void {
    attention.pressed();
    if (reader.take(key)) return;
    if (matchesKey(key, "ctrl+o")) void expand();
    else if (!dialogs.take(key)) keys.press(key);
  }

  async function expand(): Promise<void> {
    const calls = transcript.pastCalls();
    if (calls.length === 0) return transcript.say("No call has ended yet, so there is nothing to expand.");
    const { wholeCall } = await import("./view/whole-call.js");
    const cut = calls.findLastIndex(({ isCut, startedAt }) => isCut && startedAt >= turnBegan);
    await reader.open(
      calls.map((call) => wholeCall(runtime.host, call)),
      cut < 0 ? calls.length - 1 : cut,
    );
  }

  /** What fits on the screen needs no pager. */
  async function page({ title, load }: Page): Promise<void> {
    const content = await load();
    const { lines, indent } = content;
    const rows = lines.length < terminal.rows ? lines.flatMap((line) => foldRows(line, width() - 2, indent)) : lines;
    if (rows.length + LIVE_ROWS > terminal.rows) return reader.open([{ title, load: async () => content }], 0);
    transcript.print([dim(title), "", ...rows].map((row) => row && `  ${row}`));
  }

  tty.open();
  transcript.say(banner(runtime.host.settings));
  const stopListening = runtime.onNotice(show);
  // Tools that are still on their way do not hold up the prompt.
  runtime.start(show).catch((error) => show(warning(messageOf(error))));
  queue.start(async (signal) => {
    await chat.display.replay(chat.session.conversation.messages());
    const { isPicked, fork, sessionName, permission } = options;
    if (isPicked)
      await resumePicked(chat, "", signal, { fork, sessionName, permission }).then(
        (text) => text && transcript.say(text),
        (error) => show(warning(messageOf(error))),
      );
    return ensureModel(chat, signal).catch(async (error) => {
      if (!signal.aborted) await show(warning(`${messageOf(error)} /model chooses another.`));
      return false;
    });
  });
  const ticker = setInterval(() => queue.busySince() !== undefined && screen.refresh(), TICK_MS);

  const code = await exitCode;
  reader.close();
  await Promise.race([queue.cancel(), sleep(LAST_WORDS_MS)]);
  clearInterval(ticker);
  stopListening();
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
