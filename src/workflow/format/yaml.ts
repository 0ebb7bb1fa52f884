import { readFileSync, statSync } from "node:fs";
import { type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser, parseDocument, visit } from "yaml";
import { formatBytes, HandloomError, integerOf, messageOf } from "../../core/index.js";
import { Budget } from "../../expr/budget.js";
import { type Fault, Field, type Path, refuse } from "./field.js";

const MAX_BYTES = 2_000_000;
const MAX_NESTING = 100;
const MAX_ALIASES = 1000;
const SECOND_DOCUMENT = "A second YAML document starts here. Remove the ---, or give that part a file of its own.";

export function readText(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile()) throw new HandloomError("This is not a plain file. Remove or rename it.");
  if (stats.size > MAX_BYTES) throw new HandloomError(`The file is over ${formatBytes(MAX_BYTES)}. Split it.`);
  const text = new TextDecoder().decode(readFileSync(file));
  if (text.includes("\0")) throw new HandloomError("The file is not UTF-8 text. Save it as UTF-8.");
  return text.replace(/\r\n?/g, "\n");
}

/** Undefined if the text has faults, which are then added to `faults`. */
export function parseYaml(text: string, file: string, faults: Fault[]): Field | undefined {
  const lineCounter = new LineCounter();
  const tooDeepAt = findDeepNesting(text);
  if (tooDeepAt !== undefined) {
    const line = text.slice(0, tooDeepAt).split("\n").length;
    return refuse(file, `The YAML nests more than ${MAX_NESTING} levels deep. Flatten it.`, { faults }, line);
  }

  // The library's own check for repeated keys takes quadratic time.
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "error",
  });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const slips = findSlips(document);
  for (const [offset, message] of slips) refuse(file, message, { faults }, lineAt(offset));
  if (slips.length > 0) return undefined;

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
    return refuse(file, `The YAML's aliases cannot be expanded (${messageOf(error)}). Write the values out.`, {
      faults,
    });
  }
}

/** Stops at the first level too many, before anything recurses over it. */
function findDeepNesting(text: string): number | undefined {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_NESTING) return parser.offset;
  }
  return undefined;
}

type Slip = [offset: number, message: string];

/** The parser's errors, then what it lets through. */
function findSlips(document: Document): Slip[] {
  const slips: Slip[] = document.errors.map(({ pos, code, message }) => [
    pos[0],
    code === "MULTIPLE_DOCS" ? SECOND_DOCUMENT : `${message}. Check the indentation and quotes.`,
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
