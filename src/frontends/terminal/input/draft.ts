import { stripVTControlCharacters } from "node:util";
import { Editor, matchesKey, type TUI } from "@earendil-works/pi-tui";
import { accent, bold, dim } from "../text.js";
import type { Tty } from "../tty.js";
import type { Chat } from "../types.js";
import { createCompletion } from "./completion.js";

const HISTORY_LENGTH = 100;
const MAX_REMEMBERED_CHARACTERS = 10_000;
const PAUSE_MS = 1000;
/** The editor turns tabs into spaces, which would break a pasted Makefile. This stands in for them until sent. */
const TAB = "⇥";

const THEME = {
  borderColor: dim,
  selectList: { selectedPrefix: accent, selectedText: accent, description: dim, scrollInfo: dim, noMatch: dim },
};

/** The message that the user is writing. */
export interface Draft {
  rows(width: number, hasCaret: boolean): string[];
  press(key: string): void;
  isEmpty(): boolean;
  /** Whether the user is in the middle of typing. */
  isInUse(): boolean;
  /** Up brings the text back. */
  clear(): void;
  /** Puts unsent messages before what is there. */
  restore(texts: string[]): void;
  text(): string;
  replace(text: string): void;
  /** Puts a word in at the caret. */
  insert(word: string): void;
}

export async function createDraft(chat: Chat, tty: Tty, onSubmit: (text: string) => void): Promise<Draft> {
  const { store, secrets, settings } = chat.runtime.host;
  // These two members are all that the editor uses of the library's renderer.
  const renderer = { terminal: tty.terminal, requestRender: tty.screen.refresh } as TUI;
  const editor = new Editor(renderer, THEME, { autocompleteMaxVisible: 8 });
  const completion = createCompletion(chat);
  editor.setAutocompleteProvider(completion);
  const records = store.records<string[]>("preference");
  const history = async (): Promise<string[]> => (await records.get(settings.cwd, "history")) ?? [];
  for (const text of await history()) editor.addToHistory(text);
  const isEmpty = (): boolean => editor.getText() === "";
  let pressedAt = 0;

  async function remember(text: string): Promise<void> {
    if (text.length > MAX_REMEMBERED_CHARACTERS) return;
    await records.set(settings.cwd, "history", [...(await history()), secrets.redact(text)].slice(-HISTORY_LENGTH));
  }

  editor.onSubmit = (text) => {
    if (!text) return;
    editor.addToHistory(text);
    remember(text).catch((error) => chat.runtime.host.log("history not saved", { error }));
    onSubmit(text.replaceAll(TAB, "\t"));
  };

  return {
    isEmpty,
    isInUse: () => !isEmpty() && Date.now() - pressedAt < PAUSE_MS,
    press(key) {
      pressedAt = Date.now();
      // Suggestions arrive late. After fast typing, Enter must not pick from those for an earlier word.
      if (matchesKey(key, "enter") && editor.isShowingAutocomplete() && !completion.isFor(editor.getText()))
        editor.handleInput("\x1b");
      editor.handleInput(key.startsWith("\x1b[200~") ? key.replaceAll("\t", TAB) : key);
    },
    text: () => editor.getExpandedText().replaceAll(TAB, "\t"),
    replace: (text) => editor.setText(text.replaceAll("\t", TAB)),
    insert: (word) => editor.insertTextAtCursor(`${/\S$/.test(editor.getText()) ? " " : ""}${word} `),
    clear() {
      editor.addToHistory(editor.getExpandedText());
      editor.setText("");
    },
    restore(texts) {
      if (texts.length > 0)
        editor.setText([...texts, editor.getExpandedText()].join("\n").trim().replaceAll("\t", TAB));
    },
    rows(width, hasCaret) {
      editor.focused = hasCaret;
      // Without the editor's rules and padding: rows as wide as the window would each become several on a resize.
      const rows = editor.render(width - 2).flatMap(withoutRule);
      return rows.map((row, index) => (index === 0 ? bold(accent("› ")) : "  ") + row.trimEnd());
    },
  };
}

/** A rule that counts the lines scrolled out of sight keeps its count. */
function withoutRule(row: string): string[] {
  if (!row.startsWith("\x1b[2m─")) return [row];
  const count = stripVTControlCharacters(row).replaceAll("─", "").trim();
  return count ? [dim(count)] : [];
}
