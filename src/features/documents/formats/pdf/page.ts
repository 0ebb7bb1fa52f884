import { code, heading, joinBlocks, listItem, table } from "../markdown.js";
import { LABEL, MONOSPACE_WIDTH, type PdfLine } from "./lines.js";
import { findTables } from "./tables.js";

/** The most, in ems, from one line of a paragraph to the next. */
const LEADING = 1.5;
const HEADING_RATIO = 1.12;
const MAX_HEADING_CHARACTERS = 200;
/** The dots that lead to a page number in a table of contents. */
const LEADER = /( ?\.){8,} ?/g;

/** The level of heading that a line's type stands for, or 0. */
type Ranking = (line: PdfLine) => number;

/** Type that is clearly larger than most of the text is a heading's. So is type of the usual size in such a font. */
export function rankHeadings(lines: PdfLine[]): Ranking {
  const body = commonest(lines, ({ size }) => size) ?? 0;
  const bodyFont = commonest(
    lines.filter(({ font }) => font),
    ({ font }) => font,
  );
  const large = lines.filter(({ size, text }) => size > body * HEADING_RATIO && /\p{L}/u.test(text));
  const sizes = [...new Set(large.map(({ size }) => size))].sort((one, other) => other - one);
  const fonts = new Set(
    large.filter(({ font, isMonospace }) => font && font !== bodyFont && !isMonospace).map(({ font }) => font),
  );
  return ({ size, font }) => sizes.indexOf(size) + 1 || (size === body && fonts.has(font) ? sizes.length + 1 : 0);
}

function commonest<Trait>(lines: PdfLine[], traitOf: (line: PdfLine) => Trait): Trait | undefined {
  const amounts = new Map<Trait, number>();
  for (const line of lines) amounts.set(traitOf(line), (amounts.get(traitOf(line)) ?? 0) + line.text.length);
  return [...amounts].sort(([, one], [, other]) => other - one)[0]?.[0];
}

export function pageText(lines: PdfLine[], levelOf: Ranking): string {
  const parts: ({ lines: PdfLine[] } | { rows: string[][] })[] = [];
  for (const found of findTables(lines)) {
    const last = parts.at(-1);
    if (Array.isArray(found)) parts.push({ rows: found });
    else if (last && "lines" in last && goesOn(last.lines, found)) last.lines.push(found);
    else parts.push({ lines: [found] });
  }

  /** Where the open list items start, outermost first. */
  let indents: number[] = [];
  function block(lines: PdfLine[]): string {
    const { left = 0, size = 0, isMonospace } = lines[0] ?? {};
    const text = lines.map((line) => line.text).join("\n");
    const [, label] = LABEL.exec(text) ?? [];
    indents = label ? [...indents.filter((indent) => indent < left - size / 2), left] : [];
    const level = text.length < MAX_HEADING_CHARACTERS ? Math.min(...lines.map(levelOf)) : 0;
    if (level > 0) return heading(level, text);
    if (isMonospace) return code(indented(lines));
    return label ? listItem(indents.length - 1, label, text.slice(label.length)) : text;
  }
  const blocks = parts.map((part) => ("rows" in part ? table(part.rows) : block(part.lines)));
  return withFootnotes(joinBlocks(blocks).replace(LEADER, " … "));
}

function goesOn(paragraph: PdfLine[], line: PdfLine): boolean {
  const [first = line, last = line] = [paragraph[0], paragraph.at(-1)];
  const drop = (line.y - last.y) / line.size;
  if (drop <= 0 || Math.abs(line.size - last.size) > 0.5) return false;
  if (first.isMonospace) return line.isMonospace && drop < LEADING * 2;
  const leavesList = LABEL.test(first.text) && line.left < first.left - 1;
  return drop < LEADING && !LABEL.test(line.text) && !leavesList;
}

function indented(lines: PdfLine[]): string {
  const margin = Math.min(...lines.map(({ left }) => left));
  const indentOf = ({ left, size }: PdfLine): number => Math.round((left - margin) / (size * MONOSPACE_WIDTH || 1));
  return lines.map((line) => " ".repeat(Math.min(indentOf(line), 100)) + line.text).join("\n");
}

/** A raised number is a footnote's mark if a line of the page starts with the same. */
function withFootnotes(text: string): string {
  const numbers = [...text.matchAll(/^\^(\d+) /gm)].map(([, number]) => number);
  return text
    .replace(/^\^(\d+) /gm, "[^$1]: ")
    .replace(/(?<!\[)\^(\d+)/g, (mark, number) => (numbers.includes(number) ? `[${mark}]` : mark));
}
