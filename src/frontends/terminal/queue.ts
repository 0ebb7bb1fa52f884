import { parseCommand } from "./commands/index.js";
import type { Chat, Withdraw } from "./types.js";

interface Entry {
  text: string;
  /** Set once the session holds it for the next round. */
  withdraw?: Withdraw;
}

export interface QueueListener {
  /** The line is being acted on. */
  onEntered(text: string): void;
  /** These were never sent, because the work before them was cancelled or failed. */
  onReturned(texts: string[]): void;
  onChange(): void;
}

/** Runs one thing at a time, and holds what the user enters meanwhile. */
export interface InputQueue {
  /** When the present work began, if there is any. */
  busySince(): number | undefined;
  waiting(): string[];
  submit(text: string): void;
  /** Starts work that no line asked for. It gives false to hand back whatever is queued behind it. */
  start(work: (signal: AbortSignal) => Promise<boolean>): void;
  /** Hands the waiting messages to the turn, if there is one. */
  steer(): void;
  /** The session has sent this message. */
  steered(text: string): void;
  /** Takes back everything that is still waiting. */
  recall(): string[];
  /** Resolves when the work has ended. */
  cancel(): Promise<void>;
}

export function createInputQueue(chat: Chat, { onEntered, onReturned, onChange }: QueueListener): InputQueue {
  let entries: Entry[] = [];
  let steering = Promise.resolve();
  let current: { since: number; stop: AbortController; ended: Promise<void> } | undefined;

  function start(work: (signal: AbortSignal) => Promise<boolean>): void {
    const stop = new AbortController();
    const ended = work(stop.signal).then((isDone) => {
      current = undefined;
      const texts = recall();
      if (isDone && !stop.signal.aborted) for (const text of texts) submit(text);
      else onReturned(texts);
      onChange();
    });
    current = { since: Date.now(), stop, ended };
    onChange();
  }

  function submit(text: string): void {
    const name = parseCommand(text)?.name;
    if (!current) {
      onEntered(text);
      start((signal) => chat.enter(text, signal));
    } else if (chat.commands().some((command) => command.instant && command.name === name)) {
      onEntered(text);
      void chat.enter(text, current.stop.signal).then(onChange);
    } else {
      entries.push({ text });
      steer();
    }
  }

  function steer(): void {
    // One pass after another, since reading a message's files takes time and the order must hold.
    steering = steering.then(async () => {
      const signal = current?.stop.signal;
      for (const entry of entries) {
        // A message never overtakes a command that waits before it.
        if (!signal || !chat.isInTurn() || !isMessage(entry)) return;
        if (entry.withdraw) continue;
        // Only a cancellation fails, and that returns the entry to the draft.
        const enqueue = await chat.prepareSteering(entry.text, signal).catch(() => undefined);
        if (!entries.includes(entry)) return;
        entry.withdraw = enqueue?.();
      }
    });
  }

  function recall(): string[] {
    const unsent = entries.filter(({ withdraw }) => withdraw?.() ?? true);
    entries = [];
    return unsent.map(({ text }) => text);
  }

  return {
    start,
    submit,
    steer,
    recall,
    busySince: () => current?.since,
    waiting: () => entries.map(({ text }) => text),
    steered(text) {
      const sent = entries.find(({ withdraw }) => withdraw);
      entries = entries.filter((entry) => entry !== sent);
      onEntered(sent?.text ?? text);
    },
    async cancel() {
      current?.stop.abort();
      await current?.ended;
    },
  };
}

function isMessage({ text }: Entry): boolean {
  return !text.startsWith("!") && !parseCommand(text);
}
