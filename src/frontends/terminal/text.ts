import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { cleanOutput, lazy, summarise } from "../../core/index.js";
import { isWithin } from "../../host/files/paths.js";

export type Paint = (text: string) => string;

const isStyled = process.stdout.isTTY && process.env.TERM !== "dumb";

function attribute(on: number, off: number): Paint {
  const [start, end] = [`\x1b[${on}m`, `\x1b[${off}m`];
  // An inner style may end with the same code, so this one starts again after it.
  return (text) => (isStyled && text ? `${start}${text.replaceAll(end, end + start)}${end}` : text);
}

/** Only the terminal's own palette is used, so the user's theme decides, light or dark. */
function colour(code: number): Paint {
  return process.env.NO_COLOR ? (text) => text : attribute(code, 39);
}

export const bold = attribute(1, 22);
export const dim = attribute(2, 22);
export const italic = attribute(3, 23);
export const underline = attribute(4, 24);
export const inverse = attribute(7, 27);
export const strikethrough = attribute(9, 29);
export const red = colour(31);
export const green = colour(32);
export const yellow = colour(33);
export const blue = colour(34);
export const magenta = colour(35);
export const accent = colour(36);

/** Text from outside, safe to style and measure. */
export function clean(text: string): string {
  return cleanOutput(text).replaceAll("\t", "    ");
}

export function oneLine(text: string, length = 300): string {
  return summarise(clean(text.slice(0, length * 8)), length);
}

/** For what the user approves: a control character is spelled out, since dropping it could hide part of a command. */
export function spelledOut(text: string): string {
  const spell = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return text.replaceAll("\t", "    ").replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, spell);
}

export function clip(line: string, width: number): string {
  return visibleWidth(line) <= width ? line : truncateToWidth(line, Math.max(width, 1), "…");
}

const STYLE_OR_CHARACTER = `(?:${"\x1b"}\\[[\\d;]*m|.)`;
/** It does not end in spaces, which a row would lose. */
const PIECE = new RegExp(`${STYLE_OR_CHARACTER}{1,500}\\s*${STYLE_OR_CHARACTER}?`, "gsu");

/** The library's cost grows with the square of a line, so it gets a piece at a time, after the row that is still open. */
function wrap(text: string, width: number): string[] {
  const rows = [""];
  for (const [piece] of text.matchAll(PIECE)) rows.push(...wrapTextWithAnsi(rows.pop() + piece, width));
  return rows;
}

/** Wraps text beside a mark. The rows after the first get `rest`, by default as many spaces. */
export function hang(mark: string, text: string, width: number, rest = " ".repeat(visibleWidth(mark))): string[] {
  const rows = wrap(text, Math.max(width - visibleWidth(mark), 2));
  return rows.map((row, index) => (index === 0 ? mark : rest) + row);
}

const GRAPHEMES = lazy(() => new Intl.Segmenter());
const STYLE = new RegExp(`(${"\x1b"}\\[[\\d;]*m)`);
let lastFolded: { key: string; line: string; rows: string[] } | undefined;

/** Breaks a line at the window's edge, and keeps every space. The rows after the first are indented. */
export function foldRows(line: string, width: number, indent = 0): string[] {
  const key = `${width} ${indent}`;
  if (lastFolded?.line === line && lastFolded.key === key) return lastFolded.rows;
  const margin = indent * 2 < width ? indent : 0;
  const rows: string[] = [];
  let [row, used, styles] = ["", 0, [] as string[]];
  for (const [index, piece] of line.split(STYLE).entries()) {
    if (index % 2) {
      [row, styles] = [row + piece, [...styles, piece].slice(-8)];
      continue;
    }
    const isPlain = /^[ -~]*$/.test(piece);
    // The segmenter's cost grows faster than its text.
    const graphemes = (part: string): string[] => Array.from(GRAPHEMES().segment(part), ({ segment }) => segment);
    for (const character of isPlain ? piece : (piece.match(/.{1,500}/gsu) ?? []).flatMap(graphemes)) {
      const cells = isPlain ? 1 : visibleWidth(character);
      if (used + cells > width) {
        rows.push(row);
        [row, used] = [" ".repeat(margin) + styles.join(""), margin];
      }
      [row, used] = [row + character, used + cells];
    }
  }
  rows.push(row);
  if (line.length > 2000) lastFolded = { key, line, rows };
  return rows;
}

/** Names in a column, each with a dimmed note. */
export function table(rows: [name: string, note: string][]): string {
  const width = Math.max(...rows.map(([name]) => visibleWidth(name)));
  return rows.map(([name, note]) => name + " ".repeat(width - visibleWidth(name) + 2) + dim(note)).join("\n");
}

export function bar(share: number, cells = 20): string {
  const full = Math.round(Math.min(share, 1) * cells);
  return "━".repeat(full) + dim("─".repeat(cells - full));
}

export function formatCount(count: number): string {
  if (count < 1000) return String(count);
  const [scaled, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1_000_000, "M"];
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))}${unit}`;
}

/** In whole seconds, for a figure that is counting up. */
export function formatElapsed(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** A folder as a shell's prompt shows it. */
export function shortPath(path: string, userHome: string): string {
  return oneLine(isWithin(userHome, path) ? `~${path.slice(userHome.length)}` : path);
}
