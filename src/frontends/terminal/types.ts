import type { AgentEvent, Asker, Image, Message } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { SessionChoice } from "../../runtime/saved-sessions.js";
import type { Session } from "../../runtime/session.js";

export interface MenuItem {
  value: string;
  label?: string;
  note?: string;
}

/** A text for the pager. Its lines may be styled, and of any length. */
export interface Page {
  title: string;
  /** `marks` are the lines at which its files start, and `indent` is for the rest of a line that is too long. */
  load(): Promise<{ lines: string[]; marks?: number[]; indent?: number }>;
}

export interface TerminalOptions extends SessionChoice {
  /** The user is to choose the session first. */
  isPicked?: boolean;
}

/** What a chat needs of a screen, or of a pipe. */
export interface Display {
  /** Whether `pick` can be answered. */
  isInteractive: boolean;
  show(event: AgentEvent): void | Promise<void>;
  /** Shows the terminal's own text, which may be styled. */
  say(text: string): void;
  /** Shows a conversation as it was saved. */
  replay(messages: Message[]): Promise<void>;
  /** Undefined if the user picks nothing, or cannot pick. */
  pick(title: string, choices: MenuItem[], signal: AbortSignal, current?: string): Promise<string | undefined>;
  ask?: Asker;
  /** Shows a text that may be longer than the screen. */
  page(page: Page): Promise<void>;
  /** Puts a text in the draft, for the user to change and send. */
  propose?(text: string): void;
  /** Asks the terminal itself to put a text on the clipboard. */
  copy?(text: string): void;
  exit(): void;
}

/** The user's side of a conversation: it turns what they enter into turns, calls and commands. */
export interface Chat {
  runtime: Runtime;
  display: Display;
  readonly session: Session;
  /** The images that were pasted, each by the mark that stands for it in a message. */
  pasted: Map<string, Image>;
  commands(): SlashCommand[];
  /** Does what a line asks. A failure is shown, never thrown. False if it failed or was cancelled. */
  enter(line: string, signal: AbortSignal): Promise<boolean>;
  /** Reads the files that a message mentions. The function that it gives queues the message for the next round. */
  prepareSteering(text: string, signal: AbortSignal): Promise<() => Withdraw>;
  /** Puts another session in this one's place, with the same model. */
  switchTo(options: SessionChoice, signal: AbortSignal): Promise<void>;
  /** Whether the model is at work, so that a message can steer it. */
  isInTurn(): boolean;
  /** Cancels the running calls. False if none is running. */
  interrupt(): boolean;
  detach(): void;
}

/** Takes a queued message back. False if the model has it already. */
export type Withdraw = () => boolean;

export interface SlashCommand {
  name: string;
  description: string;
  /** What may follow the name, for help and completion. */
  options?: readonly string[];
  /** It runs at once during a turn, where others wait for the end. */
  instant?: boolean;
  /** Gives text to show, or a prompt to send. */
  run(chat: Chat, input: string, signal: AbortSignal): CommandOutcome | Promise<CommandOutcome>;
}

export type CommandOutcome = string | { prompt: string } | undefined;
