import { setTimeout as sleep } from "node:timers/promises";
import { matchesKey, type Terminal } from "@earendil-works/pi-tui";
import type { Question } from "../../../core/index.js";
import { bold, dim, hang, spelledOut, yellow } from "../text.js";
import type { Display, MenuItem } from "../types.js";
import { previewRows } from "../view/diff.js";
import type { Transcript } from "../view/transcript.js";
import { createMenu, type Menu, type MenuOptions } from "./menu.js";

/** What a menu and its hint need below a heading. */
const MENU_ROWS = 12;

const PERMISSION_LABELS: Record<string, string> = {
  once: "Yes, once",
  session: "Yes, for this session",
  always: "Yes, always in this project",
  everywhere: "Yes, always in every project",
  no: "No",
};

interface Dialog {
  heading(width: number): string[];
  menu: Menu;
  /** Absent for a question, where Esc and Ctrl+C act on the turn. */
  dismiss?(): void;
}

export interface DialogParts {
  transcript: Transcript;
  terminal: Terminal;
  refresh(): void;
  isTyping(): boolean;
}

/** Questions and pickers. One at a time takes the draft's place. */
export interface Dialogs extends Required<Pick<Display, "ask" | "pick">> {
  rows(width: number): string[] | undefined;
  /** False if the key is not for a dialog. */
  take(key: string): boolean;
}

export function createDialogs({ transcript, terminal, refresh, isTyping }: DialogParts): Dialogs {
  let dialogs: Dialog[] = [];

  function open(
    heading: Dialog["heading"],
    options: Omit<MenuOptions, "onAnswer">,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    return new Promise((resolve) => {
      function close(answer?: string): void {
        dialogs = dialogs.filter((other) => other !== dialog);
        signal.removeEventListener("abort", dismiss);
        refresh();
        resolve(answer);
      }
      const dismiss = (): void => close();
      const menu = createMenu({ ...options, onAnswer: close });
      const dialog = { heading, menu, dismiss: options.typing === "filters" ? dismiss : undefined };
      dialogs.push(dialog);
      signal.addEventListener("abort", dismiss);
      if (signal.aborted) dismiss();
      refresh();
    });
  }

  async function ask(question: Question, signal: AbortSignal): Promise<string | undefined> {
    // Keys that were meant for the draft must not answer it.
    do await sleep(100);
    while (isTyping());
    // What does not fit goes to the scrollback, where all of it can be read.
    const whole = headingOf(question, terminal.columns);
    const fits = whole.length + MENU_ROWS <= terminal.rows;
    if (!fits) transcript.print(whole);
    const { options, permission } = question;
    const choices = options.map((value): MenuItem => ({ value, label: permission && PERMISSION_LABELS[value] }));
    const typed = permission ? "or type why not" : `${options.length > 0 ? "or " : ""}type an answer`;
    const hint = `${options.length > 0 ? "Enter chooses, " : ""}${typed} · Esc ends the turn`;
    const heading = (width: number): string[] => (fits ? headingOf(question, width) : []);
    const answer = await open(heading, { choices, typing: "answers", hint }, signal);
    transcript.answered(question.id);
    return answer;
  }

  return {
    ask,
    pick(title, choices, signal, current) {
      const hint = "Enter chooses · type to filter · Esc closes";
      return open((width) => hang("  ", bold(title), width), { choices, current, typing: "filters", hint }, signal);
    },
    rows(width) {
      const [dialog] = dialogs;
      const heading = dialog?.heading(width) ?? [];
      return dialog && [...heading, ...(heading.length > 0 ? [""] : []), ...dialog.menu.rows(width)];
    },
    take(key) {
      const [dialog] = dialogs;
      if (!dialog) return false;
      const isCancel = matchesKey(key, "escape") || matchesKey(key, "ctrl+c");
      if (isCancel) dialog.dismiss?.();
      else dialog.menu.press(key);
      return !isCancel || dialog.dismiss !== undefined;
    },
  };
}

function headingOf({ question, permission }: Question, width: number): string[] {
  const rows = hang(bold(yellow("? ")), bold(spelledOut(question)), width);
  if (!permission) return rows;
  const { preview = JSON.stringify(permission.arguments), scope } = permission;
  const covers = scope ? ["", ...hang("  ", `${dim("Session and always cover:")} ${spelledOut(scope)}`, width)] : [];
  return [...rows, "", ...previewRows(spelledOut(preview), width), ...covers];
}
