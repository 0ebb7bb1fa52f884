import { Markdown, type MarkdownTheme, setCapabilities } from "@earendil-works/pi-tui";
import { accent, blue, bold, clean, dim, hang, italic, strikethrough, underline } from "../text.js";
import { createHighlighter, type Highlighter } from "./highlight.js";

const MARGIN = "  ";
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
/** A longer block is drawn in parts, each part of a table under the table's heading. That bounds the cost of a line. */
const BLOCK_CHARACTERS = 8000;
const TABLE_RULE = /^[\s|:]*-[-\s|:]*$/;
/** Of a longer unfinished block only the end is drawn, which bounds the cost of a frame. */
const PREVIEW_CHARACTERS = 4000;
/** A longer table's columns are not settled before its end, so only its newest rows are shown until then. */
const PREVIEW_TABLE_ROWS = 4;
/** The last rows of a paragraph may still change, as when a `**` is closed. */
const UNSETTLED_ROWS = 2;
/** How much of a line tells whether it starts a block. */
const TELLING_CHARACTERS = 8;

// A link shows its address, so that its text cannot pass for another.
setCapabilities({ images: null, trueColor: false, hyperlinks: false });

const THEME: MarkdownTheme = {
  heading: accent,
  link: blue,
  linkUrl: dim,
  code: accent,
  codeBlock: (text) => text,
  codeBlockBorder: dim,
  quote: dim,
  quoteBorder: dim,
  hr: dim,
  listBullet: dim,
  bold,
  italic,
  strikethrough,
  underline,
};

/** Text that arrives in pieces. Rows are given out as soon as nothing that follows can change them. */
export interface TextStream {
  push(text: string): string[];
  /** The unfinished rows, as they look so far. */
  preview(): string[];
  end(): string[];
}

export function markdownStream(width: () => number): TextStream {
  let partial = "";
  let block: string[] = [];
  let blockLength = 0;
  /** The rows of a long block that were given out before its end. The rest of it keeps their width. */
  let given: { rows: string[]; width: number } | undefined;
  let previewed: { source: string; width: number; rows: string[] } | undefined;
  let code: { fence: string; highlighter: Highlighter } | undefined;

  /** If a row that was given out has changed after all, it comes again: a repeat is better than a lost word. */
  function newRows(source: string): string[] {
    const rows = renderBlock(source, given?.width ?? width());
    const first = rows.findIndex((row, index) => row !== given?.rows[index]);
    return first < 0 ? [] : rows.slice(first);
  }

  function endBlock(): string[] {
    const rows = [...newRows(block.join("\n")), ...(block.at(-1)?.trim() === "" ? [""] : [])];
    [block, blockLength, given] = [[], 0, undefined];
    return rows;
  }

  /** Keeps the live rows few, since a resize can push many of them out of reach. */
  function settledRows(): string[] {
    const length = blockLength + partial.length;
    if (length < width() || length > PREVIEW_CHARACTERS || isTable()) return [];
    const source = [...block, partial].join("\n");
    if (source.includes("|") || isOpen(source)) return [];
    const rows = newRows(clean(source)).slice(0, -UNSETTLED_ROWS);
    if (rows.length > 0) {
      const blockWidth = given?.width ?? width();
      given = { rows: renderBlock(clean(source), blockWidth).slice(0, -UNSETTLED_ROWS), width: blockWidth };
    }
    return rows;
  }

  function isTable(): boolean {
    return !!block[0]?.includes("|") && TABLE_RULE.test(block[1] ?? "");
  }

  function add(...lines: string[]): void {
    block.push(...lines);
    for (const line of lines) blockLength += line.length + 1;
  }

  /** Ends the block if this line starts another, or would make it too long. */
  function before(line: string): string[] {
    if (startsBlock(line, block)) return endBlock();
    if (blockLength < BLOCK_CHARACTERS || !line.trim()) return [];
    const heading = isTable() ? block.slice(0, 2) : [];
    const rows = endBlock();
    if (line.includes("|")) add(...heading);
    return rows;
  }

  function take(line: string): string[] {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (code && fence?.startsWith(code.fence) && !language) {
      code = undefined;
      return [MARGIN + dim(line)];
    }
    // Never wrapped here, so that a long line copied from the terminal is still one line.
    if (code) return [MARGIN + code.highlighter.next(line)];
    if (fence) {
      code = { fence, highlighter: createHighlighter(language) };
      return [...endBlock(), MARGIN + dim(line)];
    }
    const rows = before(line);
    add(line);
    return rows;
  }

  return {
    push(text) {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      const rows = lines.flatMap((line) => take(clean(line)));
      if (code || partial.length < TELLING_CHARACTERS || partial.length > BLOCK_CHARACTERS) return rows;
      return [...rows, ...(startsBlock(partial, block) ? endBlock() : []), ...settledRows()];
    },
    preview() {
      if (code) return partial ? [MARGIN + code.highlighter.peek(clean(partial.slice(0, width())))] : [];
      if (isTable() && block.length > PREVIEW_TABLE_ROWS + 2) {
        const newest = [...block.slice(0, 2), ...block.slice(-PREVIEW_TABLE_ROWS)].join("\n");
        if (previewed?.source !== newest || previewed.width !== width())
          previewed = { source: newest, width: width(), rows: renderBlock(newest, width()) };
        return previewed.rows;
      }
      const source = [...block, partial].join("\n");
      if (source.length <= PREVIEW_CHARACTERS) return newRows(clean(source));
      return renderBlock(clean(source.slice(-PREVIEW_CHARACTERS)), width()).slice(-UNSETTLED_ROWS);
    },
    end: () => [...(partial ? take(clean(partial)) : []), ...endBlock()],
  };
}

export function markdownRows(text: string, width: number): string[] {
  const stream = markdownStream(() => width);
  return [...stream.push(text), ...stream.end()];
}

/** Reasoning is plain text, dimmed. */
export function reasoningStream(width: () => number): TextStream {
  let lastRow = "";
  const paint = (row: string): string => (row.trim() ? MARGIN + dim(italic(row.trimEnd())) : "");
  const preview = (): string[] => (lastRow ? [paint(lastRow)] : []);
  return {
    preview,
    end: preview,
    push(text) {
      const pending = clean(lastRow + text);
      const rows = hang("", pending, width() - MARGIN.length);
      // Wrapping drops a space at the end, which the next word needs.
      const end = / *$/.exec(pending.slice(-80))?.[0];
      lastRow = `${rows.pop()?.trimEnd()}${end}`;
      return rows.map(paint);
    },
  };
}

/** Whether the lines before this one can be drawn without it. */
function startsBlock(line: string, block: string[]): boolean {
  const previous = block.at(-1);
  if (previous === undefined || !/^\S/.test(line)) return false;
  if (!previous.trim()) return true;
  const isTable = previous.includes("|");
  const isUnderline = /^(=+|-+)\s*$/.test(line);
  const isQuote = line.startsWith(">") && previous.startsWith(">");
  return !(isTable || isUnderline || isQuote || isOpen(block.join("\n")));
}

function isOpen(source: string): boolean {
  return ["**", "`"].some((mark) => source.split(mark).length % 2 === 0);
}

function renderBlock(source: string, width: number): string[] {
  if (!source.trim()) return [];
  // What follows a code block in a list is indented, and must not be taken for code itself.
  const indent = /^( *)\S/m.exec(source)?.[1] ?? "";
  const text = source.replace(new RegExp(`^${indent}`, "gm"), "").trimEnd();
  const room = Math.max(width - MARGIN.length - indent.length, 2);
  const rendered = new Markdown(text, 0, 0, THEME).render(room).map((row) => row.trimEnd());
  // The library draws nothing for the definition of a link.
  const rows = rendered.some(Boolean) ? rendered : hang("", dim(text), room);
  return rows.map((row) => row && MARGIN + indent + row);
}
