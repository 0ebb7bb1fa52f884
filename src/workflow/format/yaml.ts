import { readFileSync, statSync } from "node:fs";
import {
  Composer,
  type CST,
  type Document,
  type ErrorCode,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
} from "yaml";
import { formatBytes, HandloomError, integerOf, messageOf } from "../../core/index.js";
import { Budget } from "../../expr/budget.js";
import { type Fault, Field, type Path, refuse } from "./field.js";

const MAX_BYTES = 2_000_000;
const MAX_NESTING = 100;
const MAX_ALIASES = 1000;
const SECOND_DOCUMENT = "A second YAML document starts here. Remove the ---, or give that part a file of its own.";

/** The usual slips, by the parser's code. Its own words are those of the YAML standard. */
const PLAIN_WORDS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "This line is indented with a tab. Use spaces.",
  BLOCK_AS_IMPLICIT_KEY:
    "A value holds a colon and a space, or the next line is indented too far. Put such a value in quotes.",
  MULTILINE_IMPLICIT_KEY: "This line is not `key: value`. Check its colon, the space after that, and the indentation.",
  BAD_INDENT: "This line does not line up with those above, or a bracket above it is not closed.",
};

export function readText(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile()) throw new HandloomError("This is not a plain file. Remove or rename it.");
  if (stats.size > MAX_BYTES) throw new HandloomError(`The file is over ${formatBytes(MAX_BYTES)}. Split it.`);
  const text = new TextDecoder().decode(readFileSync(file));
  if (text.includes("\0")) throw new HandloomError("The file is not UTF-8 text. Save it as UTF-8.");
  return text.replace(/\r\n?/g, "\n");
}

/** Undefined if the text has faults, which are then added to `faults`. */
export function parseYaml(written: string, file: string, faults: Fault[]): Field | undefined {
  const text = withoutFence(written);
  const lineCounter = new LineCounter();
  const tokens = tokensOf(text, lineCounter);
  if (!tokens) {
    const message = `The YAML nests more than ${MAX_NESTING} levels deep. Flatten it.`;
    return refuse(file, message, { faults }, lineCounter.lineStarts.length);
  }

  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  const [first, second] = composer.compose(tokens, true, text.length);
  const document = first as Document;
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const slips = findSlips(document, text);
  if (second) slips.push([second.range[0], SECOND_DOCUMENT]);
  for (const [offset, message] of slips) refuse(file, message, { faults }, lineAt(offset));
  if (slips.length > 0) return undefined;

  if (/\d{16}/.test(text))
    visit(document, {
      Scalar(role, node) {
        const isLong = typeof node.value === "number" && /^-?\d{16,}$/.test(node.source ?? "");
        if (isLong) node.value = role === "key" ? node.source : integerOf(node.source as string);
      },
    });

  try {
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    new Budget().spendOnWhole(value);
    const spellingOf = (path: Path): string | undefined => {
      const node = document.getIn(path, true);
      return isScalar(node) ? node.source : undefined;
    };
    return new Field(value, { file, faults, lineOf: (path) => lineAt(offsetOf(document, path)), spellingOf });
  } catch (error) {
    const cause = messageOf(error).replace(/^Excessive alias count.*/, `they are used over ${MAX_ALIASES} times`);
    return refuse(file, `The YAML's aliases cannot be expanded (${cause}). Write the values out.`, { faults });
  }
}

/** A file that was pasted from a chat or a page with its code fence. Each line keeps its number. */
function withoutFence(text: string): string {
  const [opening, above, fence] = /^(\s*)(`{3,}|~{3,})[^\n`]*/.exec(text) ?? [];
  if (!opening || !fence) return text;
  const body = text.slice(opening.length).trimEnd();
  return above + (body.endsWith(`\n${fence}`) ? body.slice(0, -fence.length) : `${body}\n`);
}

/** Stops at the first level too many, before anything recurses over it. */
function tokensOf(text: string, { addNewLine }: LineCounter): CST.Token[] | undefined {
  const parser = new Parser(addNewLine);
  const tokens: CST.Token[] = [];
  addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_NESTING) return undefined;
  }
  return [...tokens, ...parser.end()];
}

type Slip = [offset: number, message: string];

/** What looks like a space, or like nothing, and to YAML is a letter. */
const ODD = "\\u00a0\\u2000-\\u200b\\u202f\\u2060\\u3000";
/** In the indentation, after the dash of an item, or beside the colon of a key. */
const ODD_IN_LAYOUT = new RegExp(`^[ -]*(?:[\\w."'][\\w."'-]*(?:: *|(?=[${ODD}]:)))?[${ODD}]`, "gm");

/** Within quotes or a block of text such a character is the author's own, and stays. */
function findOddSpace(document: Document, text: string): Slip | undefined {
  const suspects = [...text.matchAll(ODD_IN_LAYOUT)].map((match) => match.index + match[0].length - 1);
  if (suspects.length === 0) return undefined;
  const isText = new Uint8Array(text.length);
  visit(document, {
    Scalar(_, { type, range }) {
      if (type !== "PLAIN" && range) isText.fill(1, range[0], range[1]);
    },
  });
  const offset = suspects.find((at) => !isText[at]);
  if (offset === undefined) return undefined;
  const code = text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, "0");
  const name = code === "00A0" ? "a no-break space" : "an unusual space";
  return [
    offset,
    `This line has ${name} (U+${code}), as text copied from a page often does. Replace each with a plain space.`,
  ];
}

/** The parser's errors, then what it lets through. */
function findSlips(document: Document, text: string): Slip[] {
  const pasted = findOddSpace(document, text);
  if (pasted) return [pasted];
  // What follows a tab, or a first error in its line, is mostly an echo of that.
  const tabs = document.errors.filter(({ code }) => code === "TAB_AS_INDENT");
  const errors = (tabs.length > 0 ? tabs : document.errors).filter(
    ({ pos }, at, all) => at === 0 || text.slice(all[at - 1]?.pos[0], pos[0]).includes("\n"),
  );
  const slips: Slip[] = errors.map(({ pos, code, message }) => [
    pos[0],
    PLAIN_WORDS[code] ?? `${message}. Check the indentation and quotes.`,
  ]);
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        const offset = (isNode(key) && key.range?.[0]) || 0;
        if (isMap(key)) slips.push([offset, 'YAML reads a bare {{ }} as a map. Put it in quotes: "{{ … }}".']);
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) slips.push([offset, `The key ${key.value} appears twice. Remove one.`]);
        seen.add(key.value);
      }
    },
  });
  return slips;
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === String(key)) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}
