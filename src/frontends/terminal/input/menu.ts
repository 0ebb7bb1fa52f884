import { fuzzyFilter, Input, matchesKey, visibleWidth } from "@earendil-works/pi-tui";
import { accent, clip, dim, hang, spelledOut } from "../text.js";
import type { MenuItem } from "../types.js";

const MAX_VISIBLE = 9;

export interface MenuOptions {
  choices: MenuItem[];
  current?: string;
  /** Whether typed text is an answer of its own, or narrows the choices. A number picks a choice either way. */
  typing: "answers" | "filters";
  hint: string;
  onAnswer(answer: string): void;
}

export interface Menu {
  rows(width: number): string[];
  press(key: string): void;
}

/** Only Enter answers, so that a stray key cannot approve anything. */
export function createMenu({ choices, current, typing, hint, onAnswer }: MenuOptions): Menu {
  const input = new Input();
  let listed = choices;
  /** -1 while the typed text is the answer. */
  let selected = Math.max(
    choices.findIndex(({ value }) => value === current),
    0,
  );

  function type(key: string): void {
    const before = input.getValue();
    input.handleInput(key);
    if (input.getValue() === before) return;
    const text = input.getValue().trim();
    const isNumber = /^\d+$/.test(text) && choices[Number(text) - 1] !== undefined;
    listed = typing === "filters" && !isNumber ? fuzzyFilter(choices, text, labelOf) : choices;
    if (isNumber) selected = Number(text) - 1;
    else selected = text && typing === "answers" ? -1 : 0;
  }

  function rowsOf(choice: MenuItem, column: number, width: number): string[] {
    const isSelected = choice === listed[selected];
    const mark = `${isSelected ? "›" : " "} ${choices.indexOf(choice) + 1}. `;
    const label = labelOf(choice);
    const note = choice.note ? " ".repeat(column - visibleWidth(label) + 2) + dim(spelledOut(choice.note)) : "";
    const text = (isSelected ? accent(label) : label) + note;
    const rows = hang(isSelected ? accent(mark) : dim(mark), text, typing === "filters" ? Infinity : width);
    return rows.map((row) => clip(row, width));
  }

  return {
    press(key) {
      const step = Number(matchesKey(key, "down")) - Number(matchesKey(key, "up"));
      if (step !== 0) selected = selected < 0 ? 0 : (selected + step + listed.length) % (listed.length || 1);
      else if (!matchesKey(key, "enter")) type(key);
      else if (listed[selected]) onAnswer(listed[selected]?.value ?? "");
      else if (typing === "answers" && input.getValue().trim()) onAnswer(input.getValue().trim());
    },
    rows(width) {
      const first = Math.max(Math.min(selected - (MAX_VISIBLE >> 1), listed.length - MAX_VISIBLE), 0);
      const visible = listed.slice(first, first + MAX_VISIBLE);
      const column = Math.max(...visible.map((choice) => visibleWidth(labelOf(choice))));
      const hidden = listed.length - visible.length;
      const typed = input.getValue() ? input.render(width - 2).map((row) => `  ${row.trimEnd()}`) : [];
      return [
        ...visible.flatMap((choice) => rowsOf(choice, column, width)),
        ...(hidden > 0 ? [dim(`  … ${hidden} more`)] : []),
        ...typed,
        "",
        ...hang("  ", dim(hint), width),
      ];
    },
  };
}

function labelOf({ value, label = value }: MenuItem): string {
  return spelledOut(label);
}
