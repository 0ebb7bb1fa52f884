import { matchesKey } from "@earendil-works/pi-tui";
import { togglePlan } from "../commands/choices.js";
import { mentionOfDropped } from "../mentions.js";
import type { InputQueue } from "../queue.js";
import type { Tty } from "../tty.js";
import type { Chat } from "../types.js";
import { editOutside, pasteImage } from "./desktop.js";
import type { Draft } from "./draft.js";

const DOUBLE_PRESS_MS = 600;
const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];

export interface KeyTargets {
  chat: Chat;
  tty: Tty;
  draft: Draft;
  queue: InputQueue;
  /** Something that the footer shows has changed. */
  onChange(): void;
}

/** What the keys do while no dialog or pager has them. */
export interface Keys {
  press(key: string): void;
  /** What a second press of the last key would do. */
  hint(): string | undefined;
}

export function createKeys({ chat, tty, draft, queue, onChange }: KeyTargets): Keys {
  let isAboutToExit = false;
  let escapedAt = 0;

  function interrupt(isBusy: boolean, isSecond: boolean): void {
    if (isBusy) void (chat.interrupt() || queue.cancel());
    else if (!draft.isEmpty()) draft.clear();
    else if (isSecond) chat.display.exit();
    else isAboutToExit = true;
  }

  async function edit(): Promise<void> {
    const text = await editOutside(chat, tty, draft.text());
    if (text !== undefined) draft.replace(text);
  }

  async function attachImage(): Promise<void> {
    const mark = await pasteImage(chat);
    if (mark) draft.insert(mark);
    tty.screen.refresh();
  }

  function paste(key: string): void {
    const text = key.slice(PASTE_START.length, -PASTE_END.length);
    const mention = !/^[!/]/.test(draft.text()) && mentionOfDropped(text, chat.runtime.host.paths);
    // Some terminals paste an image as no text.
    if (!text) void attachImage();
    else if (mention) draft.insert(mention);
    else draft.press(key);
  }

  function press(key: string): void {
    const isBusy = queue.busySince() !== undefined;
    const [wasAboutToExit, wasEscaped] = [isAboutToExit, Date.now() - escapedAt < DOUBLE_PRESS_MS];
    [isAboutToExit, escapedAt] = [false, 0];
    // Two quick presses can arrive as one key.
    const escapes = key === "\x1b\x1b" ? 2 : Number(matchesKey(key, "escape"));
    if (escapes > 0 && isBusy) void queue.cancel();
    else if (escapes > 0 && draft.isEmpty()) {
      if (wasEscaped || escapes === 2) queue.submit("/rewind");
      else escapedAt = Date.now();
    } else if (matchesKey(key, "ctrl+c")) interrupt(isBusy, wasAboutToExit);
    else if (matchesKey(key, "ctrl+z")) isBusy ? chat.detach() : void tty.suspend();
    else if (matchesKey(key, "ctrl+d") && draft.isEmpty()) chat.display.exit();
    else if (matchesKey(key, "ctrl+g")) void edit();
    else if (matchesKey(key, "ctrl+v")) void attachImage();
    else if (matchesKey(key, "shift+tab")) {
      togglePlan(chat);
      onChange();
    } else if (matchesKey(key, "up") && draft.isEmpty() && queue.waiting().length > 0) draft.restore(queue.recall());
    else if (key.startsWith(PASTE_START)) paste(key);
    else draft.press(key);
  }

  return { press, hint: () => (isAboutToExit ? "Press Ctrl+C again to exit." : undefined) };
}
