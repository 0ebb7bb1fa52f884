import { CURSOR_MARKER, type Terminal, visibleWidth } from "@earendil-works/pi-tui";
import { clip } from "./text.js";

const FRAME_MS = 25;
/** Terminals that know these show a frame whole. */
const [BEGIN_FRAME, END_FRAME] = ["\x1b[?2026h", "\x1b[?2026l"];
const [NO_WRAP, WRAP] = ["\x1b[?7l", "\x1b[?7h"];
const [ENTER_ALTERNATE, LEAVE_ALTERNATE] = ["\x1b[?1049h", "\x1b[?1049l"];
const RESET = "\x1b[0m";
const ERASE_ROW = "\r\x1b[K";
/** From the second column, since tmux copies a screen that is erased from its corner into the scrollback. */
const ERASE_DOWN = `\r\x1b[C\x1b[J${ERASE_ROW}`;

/**
 * Finished lines are written once and forgotten: they belong to the terminal's scrollback. Only the few live rows
 * below them are ever redrawn. The library's own renderer keeps every line, and prints them all again on a resize.
 */
export interface Screen {
  print(lines: string[]): void;
  /** Asks for a frame soon. */
  refresh(): void;
  /** Draws a frame now. */
  draw(): void;
  /** Shows these rows on the alternate screen, or with "away" draws nothing. Finished lines wait until it is uncovered. */
  cover(view: (() => string[]) | "away" | undefined): void;
}

export function createScreen(terminal: Pick<Terminal, "write" | "columns" | "rows">, liveRows: () => string[]): Screen {
  let finished: string[] = [];
  let shown = { rows: [] as string[], width: 0, cursor: { row: 0, column: 0 } };
  let covering: Parameters<Screen["cover"]>[0];
  let lastCover = "";
  let timer: NodeJS.Timeout | undefined;

  /** After a resize, the terminal has wrapped the rows anew. */
  function toTop(width: number): string {
    const { rows, cursor } = shown;
    const heightOf = (row: string): number => Math.ceil(visibleWidth(row) / width) || 1;
    const above = rows.slice(0, cursor.row).reduce((sum, row) => sum + heightOf(row), 0);
    return up(above + Math.floor(cursor.column / width));
  }

  function draw(): void {
    clearTimeout(timer);
    timer = undefined;
    if (!covering) drawLive(liveRows());
    else if (covering !== "away") drawCover(covering());
  }

  function drawCover(rows: string[]): void {
    const placed = rows.map(
      (row, index) => `\x1b[${index + 1}H\x1b[K${clip(onlyStyles(row), terminal.columns)}${RESET}`,
    );
    const frame = NO_WRAP + placed.join("") + WRAP;
    if (frame + terminal.columns !== lastCover) terminal.write(BEGIN_FRAME + frame + END_FRAME);
    lastCover = frame + terminal.columns;
  }

  function drawLive(live: string[]): void {
    const width = terminal.columns;
    const visible = live.slice(-Math.max(terminal.rows - 1, 1));
    const rows = visible.map((row) => clip(onlyStyles(row.replace(CURSOR_MARKER, "")), width));
    const cursor = findCursor(visible, width);
    const isFresh = finished.length > 0 || width !== shown.width || rows.length < shown.rows.length;
    const changes = rows.map((row, index) => (isFresh || row !== shown.rows[index] ? ERASE_ROW + row + RESET : ""));
    const frame = [
      toTop(width),
      isFresh ? ERASE_DOWN : "",
      finished.map((line) => `${onlyStyles(line)}${RESET}\r\n`).join(""),
      NO_WRAP + changes.join("\r\n") + WRAP,
      `${up(rows.length - 1 - cursor.row)}\x1b[${cursor.column + 1}G`,
    ];
    terminal.write(BEGIN_FRAME + frame.join("") + END_FRAME);
    finished = [];
    shown = { rows, width, cursor };
  }

  function refresh(): void {
    timer ??= setTimeout(draw, FRAME_MS);
  }

  return {
    refresh,
    draw,
    cover(view) {
      // With no live rows left behind, a resize meanwhile has nothing to disturb.
      if (!covering && view) drawLive([]);
      if (typeof covering === "function") terminal.write(LEAVE_ALTERNATE);
      if (typeof view === "function") terminal.write(ENTER_ALTERNATE);
      [covering, lastCover] = [view, ""];
      if (view !== "away") refresh();
    },
    print(lines) {
      for (const line of lines) finished.push(line);
      refresh();
    },
  };
}

function up(rows: number): string {
  return rows > 0 ? `\x1b[${rows}A` : "";
}

/** An input method opens its window at the caret. With no caret, the cursor waits at the top, where no resize moves it. */
function findCursor(rows: string[], width: number): { row: number; column: number } {
  const row = rows.findIndex((each) => each.includes(CURSOR_MARKER));
  const before = rows[row]?.split(CURSOR_MARKER)[0] ?? "";
  return { row: Math.max(row, 0), column: Math.min(visibleWidth(before), width - 1) };
}

/** The last line of defence: whatever a view forgot to clean, no control character but a style's gets through. */
function onlyStyles(line: string): string {
  return line.replace(/\p{Cc}(\[[\d;]*m)?/gu, (found, style) => (style && found.startsWith("\x1b") ? found : ""));
}
