import type { Terminal } from "@earendil-works/pi-tui";
import type { Settings } from "../../settings/settings.js";
import { oneLine } from "./text.js";

/** Terminals that show OSC 9 as a notification. Others give it another meaning, or none. */
const NOTIFYING = /iterm|wezterm|ghostty|kitty|foot/i;

/** Calls a user who has looked away, which is taken to be one who has pressed no key for a while. */
export interface Attention {
  pressed(): void;
  /** Rings if they are away now. */
  ring(text: string): void;
  /** Rings as soon as they are away, unless a key comes first or the function that it gives is called. */
  ringWhenAway(text: string): () => void;
}

export function createAttention(terminal: Pick<Terminal, "write">, { env, terminal: own }: Settings): Attention {
  const notifies = !env.TMUX && NOTIFYING.test(`${env.TERM_PROGRAM} ${env.TERM}`);
  let pressedAt = Date.now();
  let timer: NodeJS.Timeout | undefined;
  const untilAway = (): number => pressedAt + own.notify_after - Date.now();

  function send(text: string): void {
    if (own.notify_after > 0) terminal.write(notifies ? `\x1b]9;Handloom: ${oneLine(text, 100)}\x07` : "\x07");
  }

  return {
    pressed() {
      pressedAt = Date.now();
      clearTimeout(timer);
    },
    ring: (text) => void (untilAway() <= 0 && send(text)),
    ringWhenAway(text) {
      clearTimeout(timer);
      timer = setTimeout(send, Math.max(untilAway(), 0), text);
      return () => clearTimeout(timer);
    },
  };
}
