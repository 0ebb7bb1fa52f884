import { Markdown, type MarkdownTheme, setCapabilities } from "@earendil-works/pi-tui";
import { accent, blue, bold, dim, italic, strikethrough, underline } from "../style.js";
import { clean, hang } from "../text.js";
import { highlight } from "./highlight.js";

const MARGIN = "  ";
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
/** How far back the highlighter looks for the start of a comment or a string. */
const CODE_CONTEXT = 40;
/** How much of an unfinished block is drawn, which bounds the cost of a frame. */
const PREVIEW_LINES = 16;
const PREVIEW_CHARACTERS = 4000;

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
  let code: { fence: string; language: string; context: string[] } | undefined;

  function endBlock(): string[] {
    const rows = renderBlock(block, width());
    block = [];
    return rows;
  }

  /** Never wrapped here, so that a long line copied from the terminal is still one line. */
  function codeRow(line: string, { language, context }: NonNullable<typeof code>): string {
    return MARGIN + highlight([...context, line], language).at(-1);
  }

  function take(line: string): string[] {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (code && fence?.startsWith(code.fence) && !language) {
      code = undefined;
      return [MARGIN + dim(line)];
    }
    if (code) {
      const row = codeRow(line, code);
      code.context = [...code.context, line].slice(-CODE_CONTEXT);
      return [row];
    }
    if (fence) {
      code = { fence, language, context: [] };
      return [...endBlock(), MARGIN + dim(line)];
    }
    const rows = startsBlock(line, block) ? endBlock() : [];
    block.push(line);
    return rows;
  }

  return {
    push(text) {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      const rows = lines.flatMap((line) => take(clean(line)));
      const start = partial.slice(0, 3);
      const isSettled = !code && /^[\p{L}\d]/u.test(start) && startsBlock(start, block);
      return isSettled ? [...rows, ...endBlock()] : rows;
    },
    preview() {
      const last = clean(partial.slice(-PREVIEW_CHARACTERS));
      if (code) return last ? [codeRow(last, code)] : [];
      return renderBlock([...block.slice(-PREVIEW_LINES), ...(last ? [last] : [])], width());
    },
    end: () => [...(partial ? take(clean(partial)) : []), ...endBlock()],
  };
}

/** Reasoning is not Markdown to be admired: it is dimmed, and wrapped as it comes. */
export function reasoningStream(width: () => number): TextStream {
  let partial = "";
  const rowsOf = (text: string): string[] =>
    text.trim() ? hang(MARGIN, clean(text), width()).map((row) => dim(italic(row))) : [""];
  const preview = (): string[] => (partial ? rowsOf(partial.slice(-PREVIEW_CHARACTERS)) : []);
  return {
    preview,
    end: () => (partial ? rowsOf(partial) : []),
    push(text) {
      const lines = (partial + text).split("\n");
      partial = lines.pop() ?? "";
      return lines.flatMap(rowsOf);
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
  const isOpen = (mark: string): boolean => block.slice(-4).join("").split(mark).length % 2 === 0;
  return !(isTable || isUnderline || isQuote || isOpen("**") || isOpen("`"));
}

function renderBlock(lines: string[], width: number): string[] {
  const first = lines.findIndex((line) => line.trim());
  if (first < 0) return lines.length > 0 ? [""] : [];
  const source = lines.join("\n").trimEnd();
  const rendered = new Markdown(source, 0, 0, THEME).render(width - MARGIN.length).map((row) => row.trimEnd());
  // The library draws nothing for the definition of a link.
  const rows = rendered.some(Boolean) ? rendered : [dim(source.trim().replaceAll("\n", " "))];
  return [...rows.map((row) => row && MARGIN + row), ...(lines.at(-1)?.trim() ? [] : [""])];
}
