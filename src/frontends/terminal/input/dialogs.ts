import { setTimeout as sleep } from "node:timers/promises";
import { matchesKey, type Terminal } from "@earendil-works/pi-tui";
import type { Question } from "../../../core/index.js";
import { bold, dim, hang, spelledOut, yellow } from "../text.js";
import type { Display, MenuItem } from "../types.js";
import { previewRows } from "../view/diff.js";
import type { Transcript } from "../view/transcript.js";
import { questionAbout } from "../view/wording.js";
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

const PLAN_CHOICES: MenuItem[] = [
  { value: "approve", label: "Yes, go ahead" },
  { value: "edit", label: "Edit the plan first" },
  { value: "refuse", label: "No, keep planning" },
];

interface Dialog {
  heading(width: number): string[];
  menu: Menu;
  /** Absent for a question, where Esc and Ctrl+C act on the turn. */
  dismiss?(): void;
  onTab?(): void;
}

export interface DialogParts {
  transcript: Transcript;
  terminal: Terminal;
  refresh(): void;
  isTyping(): boolean;
  /** Undefined if the editor failed. */
  edit(text: string): Promise<string | undefined>;
  /** The function that it gives is called once the question is over. */
  onQuestion(text: string): () => void;
}

/** Questions and pickers. One at a time takes the draft's place. */
export interface Dialogs extends Required<Pick<Display, "ask" | "pick">> {
  rows(width: number): string[] | undefined;
  isOpen(): boolean;
  /** False if the key is not for a dialog. */
  take(key: string): boolean;
}

export function createDialogs({ transcript, terminal, refresh, isTyping, edit, onQuestion }: DialogParts): Dialogs {
  let dialogs: Dialog[] = [];

  function open(
    parts: Pick<Dialog, "heading" | "onTab">,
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
      const dialog = { ...parts, menu, dismiss: options.typing === "filters" ? dismiss : undefined };
      dialogs.push(dialog);
      signal.addEventListener("abort", dismiss);
      if (signal.aborted) dismiss();
      refresh();
    });
  }

  async function askPlainly(question: Question, signal: AbortSignal): Promise<string | undefined> {
    const { options, permission } = question;
    // What does not fit goes to the scrollback, where all of it can be read.
    const whole = headingOf(question, terminal.columns);
    const fits = whole.length + MENU_ROWS <= terminal.rows;
    if (!fits) transcript.print(whole);
    const listed = permission ? options.filter((value) => value in PERMISSION_LABELS) : options;
    const choices = listed.map((value): MenuItem => ({ value, label: permission && PERMISSION_LABELS[value] }));
    const typed = permission ? "or type why not" : `${options.length > 0 ? "or " : ""}type an answer`;
    const hint = `${options.length > 0 ? "Enter chooses, " : ""}${typed} · Esc ends the turn`;
    let isWide = false;
    function heading(width: number): string[] {
      const [own, scope] = [fits ? headingOf(question, width) : [], scopeRows(question, isWide, width)];
      return own.length > 0 && scope.length > 0 ? [...own, "", ...scope] : [...own, ...scope];
    }
    function onTab(): void {
      isWide = !isWide && !!permission?.similar;
    }
    const answer = await open({ heading, onTab }, { choices, typing: "answers", hint }, signal);
    return isWide && options.includes(`${answer}-similar`) ? `${answer}-similar` : answer;
  }

  async function askAboutPlan(question: Question, proposed: string, signal: AbortSignal): Promise<string | undefined> {
    const { markdownRows } = await import("../view/markdown.js");
    const heading = (width: number): string[] => headingOf(question, width);
    const hint = "Enter chooses, or type what should change · Esc ends the turn";
    let plan = proposed;
    transcript.print(markdownRows(plan, terminal.columns));
    for (;;) {
      const answer = await open({ heading }, { choices: PLAN_CHOICES, typing: "answers", hint }, signal);
      if (answer !== "edit") return answer === "approve" && plan !== proposed ? `approve\n${plan}` : answer;
      const edited = await edit(plan);
      if (!edited || edited === plan.trimEnd()) continue;
      plan = edited;
      transcript.print([dim("  The plan as you left it:"), "", ...markdownRows(plan, terminal.columns)]);
    }
  }

  return {
    async ask(question, signal) {
      // Keys that were meant for the draft must not answer it.
      do await sleep(100);
      while (isTyping() && !signal.aborted);
      const { id, plan } = question;
      const over = onQuestion(titleOf(question));
      const answer = await (plan ? askAboutPlan(question, plan, signal) : askPlainly(question, signal)).finally(over);
      transcript.answered(id);
      return answer;
    },
    pick(title, choices, signal, current) {
      const hint = "Enter chooses · type to filter · Esc closes";
      const heading = (width: number): string[] => hang("  ", bold(title), width);
      return open({ heading }, { choices, current, typing: "filters", hint }, signal);
    },
    isOpen: () => dialogs.length > 0,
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
      else if (matchesKey(key, "tab")) dialog.onTab?.();
      else dialog.menu.press(key);
      return !isCancel || dialog.dismiss !== undefined;
    },
  };
}

function titleOf({ question, permission }: Question): string {
  return permission ? questionAbout(permission.tool, question) : question;
}

function headingOf(question: Question, width: number): string[] {
  const rows = hang(bold(yellow("? ")), bold(spelledOut(titleOf(question))), width);
  if (!question.permission) return rows;
  const { preview = JSON.stringify(question.permission.arguments) } = question.permission;
  return [...rows, "", ...previewRows(spelledOut(preview), width)];
}

function scopeRows({ permission }: Question, isWide: boolean, width: number): string[] {
  const { scope, similar = "" } = permission ?? {};
  if (!scope) return [];
  const [shown, other] = (isWide ? [similar, scope] : [scope, similar]).map(spelledOut);
  const covers = hang("  ", `${dim("Session and always cover:")} ${isWide ? yellow(shown ?? "") : shown}`, width);
  return other
    ? [...covers, ...hang("  ", dim(`Tab ${isWide ? "narrows" : "widens"} that to: ${other}`), width)]
    : covers;
}
