import type { getDocumentProxy } from "unpdf";
import { BULLET } from "../markdown.js";

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;
type TextContent = Awaited<ReturnType<Page["getTextContent"]>>;

/** Text on one baseline, with no wide gap in it. Lengths are in points, and `y` grows down the page. */
export interface PdfLine {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  /** Empty if there are several. */
  font: string;
  isMonospace: boolean;
}

/** In ems. */
const WORD_GAP = 0.12;
const CELL_GAP = 0.9;
/** Prose seldom has one number after another, and a tight table often has. */
const NUMBER_GAP = 0.55;
export const MONOSPACE_WIDTH = 0.6;

const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;
/** The shapes that Arabic letters take within a word. */
const LETTER_SHAPES = /[\uFB50-\uFDFF\uFE70-\uFEFC]/g;

export const LABEL = new RegExp(String.raw`^(${BULLET.source}|\d{1,3}[.)]|\(?[a-z]\)) `);

/** In the order in which they are drawn, which for word processors and TeX is that of reading, column by column. */
export function linesOf({ items, styles }: TextContent): PdfLine[] {
  const lines: PdfLine[] = [];
  for (const item of items) {
    if (!("str" in item) || !item.str.trim()) continue;
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0]: number[] = item.transform;
    // Measuring along the text makes a turned page the same as an upright one.
    const [cos, sin] = [a / Math.hypot(a, b), b / Math.hypot(a, b)];
    const left = x * cos + y * sin;
    const run = {
      text: item.str.replaceAll("\0", "\uFFFD").replace(LETTER_SHAPES, (shape) => shape.normalize("NFKC")),
      left,
      right: left + item.width,
      y: x * sin - y * cos,
      size: Math.round(Math.abs(d * cos - c * sin) * 2) / 2,
      font: item.fontName,
      isMonospace: styles[item.fontName]?.fontFamily === "monospace",
    };
    const last = lines.at(-1);
    if (last && continues(last, run)) lines[lines.length - 1] = joinRuns(last, run);
    else lines.push(run);
  }
  return lines;
}

export function isLevel(one: PdfLine, other: PdfLine): boolean {
  return Math.abs(one.y - other.y) < Math.max(one.size, other.size) * 0.6;
}

function continues(line: PdfLine, run: PdfLine): boolean {
  const gap = (run.left - line.right) / Math.max(line.size, run.size);
  const isLabel = gap < 3 && LABEL.test(`${line.text} `) && !line.text.includes(" ");
  const widest = /\d$/.test(line.text) && /^[-−$€£]?\d/.test(run.text) ? NUMBER_GAP : CELL_GAP;
  return isLevel(line, run) && gap > -1 && (gap < widest || isLabel || (line.isMonospace && run.isMonospace));
}

/** A raised number gets a `^`, whether it is a power or a footnote's mark. */
export function joinRuns(line: PdfLine, run: PdfLine): PdfLine {
  const isRaised = (small: PdfLine, large: PdfLine): boolean =>
    /^\d+$/.test(small.text) && small.size < large.size * 0.85 && small.y < large.y - large.size * 0.15;
  const isMonospace = line.isMonospace && run.isMonospace;
  const gap = (run.left - line.right) / Math.max(line.size, run.size, 1);
  const spaces = isMonospace ? Math.min(Math.round(gap / MONOSPACE_WIDTH), 100) : Number(gap > WORD_GAP);
  const space = " ".repeat(Math.max(spaces, 0));
  let text = `${line.text}${space}${isRaised(run, line) ? "^" : ""}${run.text}`;
  if (isRaised(line, run)) text = `^${line.text} ${run.text}`;
  else if (run.left > line.left && RIGHT_TO_LEFT.test(text) && !/[a-z]/i.test(text))
    text = run.text + space + line.text;
  const { y, size } = run.text.length > line.text.length ? run : line;
  return {
    text,
    left: line.left,
    right: run.right,
    y,
    size,
    font: line.font === run.font ? line.font : "",
    isMonospace,
  };
}
