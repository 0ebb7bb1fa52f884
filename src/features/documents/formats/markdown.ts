// The blocks that every format is written in. An empty block is left out.

/** With its scheme, or a host as people type it. */
const ADDRESS = /^((https?|mailto):|www\.|[a-z\d-]+\.[a-z]{2,6}\/)/i;
const ITEM = /^ *(-|\d+[.)]) /;
/** Word processors draw their bullets with dashes, shapes, and the private characters of symbol fonts. */
export const BULLET = /[-–•◦▪▫■□●○‣⁃·\uE000-\uF8FF]/;
/** A list's label that says whether its item is done. */
export const BOX = /[☐☑☒✓✔✗✘]/;

export function oneLine(text: string): string {
  return text.replace(/\s\s+|[^\S ]/g, " ").trim();
}

export function heading(level: number, text: string): string {
  return text.trim() && `${"#".repeat(Math.min(level, 6))} ${oneLine(text)}`;
}

/** `label` is what the document shows, such as `•`, `3.` or `(a)`. Markdown knows only some, and the rest follow a dash. */
export function listItem(depth: number, label: string, text: string): string {
  const isBullet = !(/[\p{L}\d]/u.test(label) || BOX.test(label)) || label === "o";
  const marker = isBullet ? "-" : /^\d+[.)]$/.test(label) ? label : `- ${label}`;
  const indent = "    ".repeat(Math.max(Math.min(depth, 9), 0));
  return text.trim() && `${indent}${marker} ${text.trim().replace(/\n(?=.)/g, `\n${indent}    `)}`;
}

export function code(text: string, language = ""): string {
  const fence = text.includes("```") ? "~~~~" : "```";
  return text.trim() && `${fence}${language}\n${text.replace(/^\n+/, "").trimEnd()}\n${fence}`;
}

/** Only an address outside the document is worth showing. */
export function link(text: string, url = ""): string {
  const label = text.trim();
  const isShown = label && label !== url && ADDRESS.test(url);
  if (!isShown) return text;
  return label === text ? `[${label}](${url})` : text.replace(label, () => `[${label}](${url})`);
}

/** Raised and lowered text: a million must not read as `106`. An ordinal's ending, a sign or a note's mark is clear. */
export function shifted(text: string, position: string | undefined): string {
  const mark = position?.startsWith("super") ? "^" : position?.startsWith("sub") ? "_" : "";
  if (!mark || /^\s*(\[|(st|nd|rd|th|[^\p{L}\d]*)\s*$)/u.test(text)) return text;
  return text.replace(/\S(.*\S)?/, (all) => (/^([-−]?\d+|.|\([^()]*\))$/.test(all) ? mark + all : `${mark}(${all})`));
}

/** Struck text must not read as current. */
export function struck(text: string): string {
  return text.replaceAll("~~", "").replace(/\S(.*\S)?/g, "~~$&~~");
}

/** Word processors split a phrase into runs, and one that is struck is marked once. */
export function joinInline(pieces: string[]): string {
  let [text, last] = ["", ""];
  for (const piece of pieces) {
    if (!piece) continue;
    const goesOn = piece.includes("~~") && /^ *~~/.test(piece) && last.trimEnd().endsWith("~~");
    if (piece === " ") last += piece;
    // Two equations in a row would meet in `$$`, which opens one of another kind.
    else if (/^\$.+\$$/.test(piece) && last.endsWith("$")) [text, last] = [`${text + last} `, piece];
    else if (goesOn) [text, last] = [text + last.replace(/~~(\s*)$/, "$1"), piece.replace("~~", "")];
    else [text, last] = [text + last, piece];
  }
  return text + last;
}

/** A picture, by its label. One that has none is left out. */
export function picture(label = "", url = ""): string {
  return label.trim() && `![${oneLine(label)}]${/^https?:/i.test(url) ? `(${url})` : ""}`;
}

/** A picture in a text. One with no label is marked too, since the words around it may refer to it. */
export function figure(label: string | undefined): string {
  return picture(label) || picture("image");
}

export function tableRow(cells: string[]): string {
  return `| ${cells.map((cell) => oneLine(cell).replaceAll("|", "\\|")).join(" | ")} |`;
}

/** The first row is the header. */
export function table(rows: string[][]): string {
  const [header, ...body] = rows.filter((row) => row.some((cell) => cell.trim()));
  if (!header) return "";
  const width = body.reduce((most, row) => Math.max(most, row.length), header.length);
  const columns = Array.from({ length: width }, (_, column) => header[column] ?? "");
  return [columns, columns.map(() => "---"), ...body].map(tableRow).join("\n");
}

/** A cell, and an empty one for each further column that it spans. */
export function spanning(text: string, columns: string | undefined): string[] {
  if (!columns) return [text];
  return [text, ...Array.from({ length: Math.min(Number(columns), 100) - 1 }, () => "")];
}

/** Adds a footnote to `notes`, or with an `author` a comment, and gives the mark that refers to it. */
export function footnote(notes: string[], text: string, author?: string): string {
  const mark = `[^${notes.length + 1}]`;
  notes.push(`${mark}: ${author === undefined ? "" : `Comment${author && ` by ${author}`}: `}${oneLine(text)}`);
  return mark;
}

/** What a page's headers and footers say, once each. It may be "Draft", or who wrote a letter. */
export function margins(texts: string[]): string {
  const telling = texts.map((text) => oneLine(text.replaceAll(figure(""), ""))).filter((text) => /\p{L}/u.test(text));
  return [...new Set(telling)].map((text) => `[Header or footer: ${text}]`).join("\n");
}

export function joinBlocks(blocks: string[]): string {
  let [text, wasItem] = ["", false];
  for (const block of blocks) {
    const trimmed = block.trimEnd();
    if (!trimmed) continue;
    const isItem = ITEM.test(trimmed);
    text += text ? (wasItem && isItem ? "\n" : "\n\n") + trimmed : trimmed;
    wasItem = isItem;
  }
  return text;
}

/** A word processor makes a paragraph of each line of code. */
export function joinParagraphs(blocks: string[]): string {
  return joinBlocks(blocks).replaceAll("\n```\n\n```\n", "\n");
}

/** A position for `shifted`, from a name or from a share of the type's height such as `-25%`. */
export function positionOf(shift = ""): string {
  return shift.replace(/^-[1-9]/, "sub").replace(/^[1-9]/, "super");
}
