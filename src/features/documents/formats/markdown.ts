// The blocks that every format is written in. An empty block is left out.

const ITEM = /^ *(-|\d+[.)]) /;
/** Word processors draw their bullets with dashes, shapes, and the private characters of symbol fonts. */
export const BULLET = /[-–•◦▪▫■□●○‣⁃·\uE000-\uF8FF]/;

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function heading(level: number, text: string): string {
  return text.trim() && `${"#".repeat(Math.min(level, 6))} ${oneLine(text)}`;
}

/** `label` is what the document shows, such as `•`, `3.` or `(a)`. Markdown knows only some, and the rest follow a dash. */
export function listItem(depth: number, label: string, text: string): string {
  const isBullet = !/[\p{L}\d]./u.test(`${label} `) || label === "o";
  const marker = isBullet ? "-" : /^\d+[.)]$/.test(label) ? label : `- ${label}`;
  const indent = "    ".repeat(Math.max(Math.min(depth, 9), 0));
  return text.trim() && `${indent}${marker} ${text.trim().replace(/\n(?=.)/g, `\n${indent}    `)}`;
}

export function code(text: string): string {
  const fence = text.includes("```") ? "~~~~" : "```";
  return text.trim() && `${fence}\n${text.replace(/^\n+/, "").trimEnd()}\n${fence}`;
}

/** Only an address outside the document is worth showing. */
export function link(text: string, url = ""): string {
  const label = text.trim();
  const isShown = label && label !== url && /^(https?|mailto):/i.test(url);
  return isShown ? text.replace(label, () => `[${label}](${url})`) : text;
}

/** For raised text: a million must not read as `106`. */
export function raised(text: string): string {
  return text.replace(/^[-−]?\d+\s*$/, "^$&");
}

/** The first row is the header. */
export function table(rows: string[][]): string {
  const [header, ...body] = rows.filter((row) => row.some((cell) => cell.trim()));
  if (!header) return "";
  const width = body.reduce((most, row) => Math.max(most, row.length), header.length);
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => oneLine(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  const columns = Array.from({ length: width }, (_, column) => header[column] ?? "");
  return [columns, columns.map(() => "---"), ...body].map(line).join("\n");
}

/** A cell, and an empty one for each further column that it spans. */
export function spanning(text: string, columns: string | undefined): string[] {
  return [text, ...Array.from({ length: Math.min(Number(columns ?? 1), 100) - 1 }, () => "")];
}

/** Adds a footnote to `notes`, or with an `author` a comment, and gives the mark that refers to it. */
export function footnote(notes: string[], text: string, author?: string): string {
  const mark = `[^${notes.length + 1}]`;
  notes.push(`${mark}: ${author === undefined ? "" : `Comment by ${author}: `}${oneLine(text)}`);
  return mark;
}

export function joinBlocks(blocks: string[]): string {
  const kept = blocks.map((block) => block.trimEnd()).filter(Boolean);
  const gapAbove = (index: number): string =>
    ITEM.test(kept[index - 1] ?? "") && ITEM.test(kept[index] ?? "") ? "\n" : "\n\n";
  const joined = kept.map((block, index) => (index === 0 ? block : gapAbove(index) + block)).join("");
  // A word processor makes a paragraph of each line of code.
  return joined.replaceAll("\n```\n\n```\n", "\n");
}
