import { stripVTControlCharacters } from "node:util";
import { Input, type KeyId, matchesKey, parseKey, type Terminal } from "@earendil-works/pi-tui";
import { messageOf } from "../../../core/index.js";
import { bold, clean, dim, foldRows, inverse, yellow } from "../text.js";
import type { Page } from "../types.js";

export interface PagerOptions {
  pages: Page[];
  first: number;
  terminal: Pick<Terminal, "columns" | "rows">;
  /** What the user should know of the screen below. */
  news(): string | undefined;
  refresh(): void;
  onClose(): void;
}

export interface Pager {
  rows(): string[];
  press(key: string): void;
}

/** A place in a page: a line, and how many of its rows are above the screen. Only the lines in sight are laid out. */
type Place = [line: number, row: number];

export function createPager({ pages, first, terminal, news, refresh, onClose }: PagerOptions): Pager {
  let current = first;
  let content: Awaited<ReturnType<Page["load"]>> = { lines: [] };
  let top: Place = [0, 0];
  let input: Input | undefined;
  let [sought, found, fault] = ["", -1, ""];

  const height = (): number => Math.max(terminal.rows - 2, 1);
  const rowsOf = (line: number): string[] => foldRows(content.lines[line] ?? "", terminal.columns, content.indent);

  async function open(index: number): Promise<void> {
    const page = pages[index];
    if (!page) return;
    [current, content, top, found] = [index, { lines: [dim("Loading…")] }, [0, 0], -1];
    const loaded = await page.load().catch((error) => ({ lines: [yellow(clean(messageOf(error)))] }));
    if (current === index) content = loaded;
    refresh();
  }

  function moved(from: Place, rows: number): Place {
    let [line, row] = [from[0], from[1] + rows];
    while (row < 0 && line > 0) row += rowsOf(--line).length;
    while (line < content.lines.length && row >= rowsOf(line).length) row -= rowsOf(line++).length;
    return [line, Math.max(row, 0)];
  }

  function scroll(rows: number): void {
    const [wanted, end] = [moved(top, rows), moved([content.lines.length, 0], -height())];
    const isPast = ([line, row]: Place): boolean => (line - end[0] || row - end[1]) > 0;
    // A jump to a file or a match may have gone further.
    if (rows < 0 || !isPast(wanted)) top = wanted;
    else if (!isPast(top)) top = end;
  }

  function turn(step: 1 | -1): void {
    if (!content.marks) return void open(current + step);
    const mark = step > 0 ? content.marks.find((at) => at > top[0]) : content.marks.findLast((at) => at < top[0]);
    if (mark !== undefined || step < 0) top = [mark ?? 0, 0];
  }

  function seek(step: 1 | -1, from = top[0] + step): void {
    const { lines } = content;
    for (let count = 0; sought && count < lines.length; count++) {
      const line = (from + step * count + lines.length) % lines.length;
      if (
        !stripVTControlCharacters(lines[line] ?? "")
          .toLowerCase()
          .includes(sought)
      )
        continue;
      [top, found] = [[line, 0], line];
      return;
    }
    if (sought) fault = "Not found";
  }

  function type(key: string, typed: Input): void {
    if (matchesKey(key, "enter")) {
      [sought, input] = [typed.getValue().toLowerCase(), undefined];
      seek(1, top[0]);
    } else if (matchesKey(key, "escape") || matchesKey(key, "ctrl+c")) input = undefined;
    else typed.handleInput(key);
  }

  function toEnd(): void {
    top = moved([content.lines.length, 0], -height());
  }

  function startSearch(): void {
    input = new Input();
  }

  const actions: [letters: string, keys: KeyId[], act: () => void][] = [
    ["q", ["escape", "ctrl+c", "ctrl+o"], onClose],
    ["j", ["down", "enter"], () => scroll(1)],
    ["k", ["up"], () => scroll(-1)],
    ["f", ["space", "pageDown", "ctrl+f"], () => scroll(height())],
    ["b", ["pageUp", "ctrl+b"], () => scroll(-height())],
    ["g", ["home"], () => top.fill(0)],
    ["G", ["end"], toEnd],
    ["l", ["right"], () => turn(1)],
    ["h", ["left"], () => turn(-1)],
    ["/", [], startSearch],
    ["n", [], () => seek(1)],
    ["N", [], () => seek(-1)],
  ];

  function status(last: number): string {
    if (input) return `/${input.getValue()}${inverse(" ")}`;
    const sideways = content.marks ? content.marks.length > 1 && "←→ file" : pages.length > 1 && "←→ call";
    const keys = ["q closes", "↑↓ Space scroll", sideways, sought ? "n N match" : "/ search"].filter(Boolean);
    const alert = fault || news();
    const share = `${Math.floor((100 * last) / (content.lines.length || 1))}%`;
    return (alert ? `${yellow(alert)}${dim(" · ")}` : "") + dim([share, ...keys].join(" · "));
  }

  void open(first);
  return {
    press(key) {
      fault = "";
      if (input) return type(key, input);
      const letter = parseKey(key)?.replace(/^shift\+(.)$/, (_, own) => own.toUpperCase()) ?? key;
      actions.find(([letters, keys]) => [...letters].includes(letter) || keys.some((id) => matchesKey(key, id)))?.[2]();
    },
    rows() {
      const rows: string[] = [];
      let line = top[0];
      for (; line < content.lines.length && rows.length < height(); line++) {
        const own = rowsOf(line).slice(line === top[0] ? top[1] : 0);
        for (const row of own.slice(0, height())) rows.push(line === found ? inverse(row) : row);
      }
      const count = pages.length > 1 ? dim(` · ${current + 1} of ${pages.length}`) : "";
      const body = Array.from({ length: height() }, (_, index) => rows[index] ?? "");
      return [bold(pages[current]?.title ?? "") + count, ...body, status(rows.length > height() ? line - 1 : line)];
    },
  };
}
