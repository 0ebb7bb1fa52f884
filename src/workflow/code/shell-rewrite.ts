// Finds the place of each mark in a shell script's syntax, and writes there what stays data in that place.
import { randomUUID } from "node:crypto";
import { type Command, forEachChild, type HereDoc, type Pipeline, parse, type SyntaxNode, type Word } from "unbash";
import { quote, ToolError } from "../../core/index.js";
import { toArg } from "../../host/shell/analysis/words.js";
import { codeInput, codeWords, evaluatesText, type Interpreter, wordsOf } from "./interpreters.js";
import { hasMark, MARK, onlyNumbers, type Value, wholeCode } from "./marks.js";
import { bindPython } from "./python.js";

export interface Binding {
  values: Value[];
  /** A whole quoted word that gives the value. */
  word(index: string): string;
  /** An expansion that gives it, for a here-document. */
  variable(index: string): string;
}

type Span = { pos: number; end: number };
type Quoting = "bare" | "double" | "document";

interface Script extends Binding {
  source: string;
  edits: (Span & { text: string })[];
}

/** A mark with any `$` or `\` that would take hold of what replaces it. The first branch passes over escapes. */
const LED_MARK = new RegExp(String.raw`\\[\\$]|([\\$]?)${MARK.source}`, "g");
/** What could start a substitution, by itself or with the next value. */
const SUBSTITUTION = /`|\$([({]|\s*$)/;

export function rewriteShell(source: string, binding: Binding): string {
  return wholeCode(source, binding.values) ?? rewrite(source, binding);
}

function rewrite(source: string, binding: Binding): string {
  if (!hasMark(source)) return source;
  const tree = parse(source);
  const script: Script = { ...binding, source, edits: [] };
  check(tree, script);
  visit(tree, "bare", script);
  let [result, at] = ["", 0];
  // The marks that no edit covers are in comments.
  const untouched = (end?: number): string => source.slice(at, end).replace(MARK, "");
  for (const { pos, end, text } of script.edits.sort((a, b) => a.pos - b.pos)) {
    result += untouched(pos) + text;
    at = end;
  }
  return result + untouched();
}

/** A value can travel through variables to any part of the script, so these checks are about the whole of it. */
function check(node: SyntaxNode, script: Script): void {
  const [fault] = (node.type === "Script" && node.errors) || [];
  if (fault) throw new ToolError(`The command is not valid bash (${fault.message}). Correct it.`);
  if (evaluatesText(node) && script.values.some(({ text }) => SUBSTITUTION.test(text))) {
    throw new ToolError(
      "A value holds shell syntax, and the command has arithmetic or a computed name, where bash would run it. " +
        "Remove the backticks and dollar signs from the value, or move that part to another resource.",
    );
  }
  forEachChild(node, (child) => check(child, script));
}

function edit({ pos, end }: Span, script: Script, change: (text: string) => string): void {
  const text = script.source.slice(pos, end);
  if (hasMark(text)) script.edits.push({ pos, end, text: change(text) });
}

function allowNumbers(span: Span, place: string, script: Script): void {
  edit(span, script, (text) => onlyNumbers(text, script.values, place));
}

function visit(node: SyntaxNode, quoting: Quoting, script: Script): void {
  const visitChildren = (inner: Quoting): void => void forEachChild(node, (child) => visit(child, inner, script));
  const isLiteral = node.type === "Literal" || ((node.type === "Word" || node.type === "HereDocBody") && !node.parts);
  const place = placeOfCode(node);

  if (place) allowNumbers(node, place, script);
  else if (isLiteral) edit(node, script, (text) => inLiteral(text, quoting, script));
  else if (node.type === "SingleQuoted")
    edit(node, script, (text) => text.replace(MARK, (_, index) => `'${script.word(index)}'`));
  else if (node.type === "AnsiCQuoted") edit(node, script, () => inSingleQuotes(node.value, script));
  else if (node.type === "DoubleQuoted" || node.type === "LocaleString") visitChildren("double");
  else if (node.type === "CommandExpansion" && node.text.startsWith("`"))
    // Backticks have escapes of their own, and `$(…)` has none.
    edit(node, script, (text) => `$( ${rewrite(node.script?.source ?? text.slice(1, -1), script)}\n)`);
  else if (node.type === "Script") visitChildren("bare");
  else if (node.type === "Command") visitCommand(node, script);
  else if (node.type === "Pipeline") visitPipeline(node, script);
  else if (node.type === "HereDoc") visitDocument(node, script);
  else visitChildren(quoting);
}

/** The syntax in which quotes do not make text data. */
function placeOfCode(node: SyntaxNode): string | undefined {
  const comparesNumbers = node.type === "TestBinary" && /^-(eq|ne|[lg][te])$/.test(node.operator);
  if (node.type.startsWith("Arithmetic") && node.type !== "ArithmeticFor") return "in arithmetic";
  if (comparesNumbers) return "in arithmetic";
  if (node.type === "Assignment" && hasMark(node.index?.text ?? "")) return "in an array's index";
  // Bash expands this word twice.
  if (node.type === "Redirect" && node.operator === ">&") return "after >&";
  if (node.type === "ParameterExpansion") return "in a parameter expansion";
  const isPattern = node.type === "BraceExpansion" || node.type === "ExtendedGlob";
  return isPattern && !node.parts ? "in a pattern" : undefined;
}

function inLiteral(text: string, quoting: Quoting, { word, variable }: Binding): string {
  return text.replace(LED_MARK, (escaped, lead, index) => {
    if (!index) return escaped;
    const before = lead && `\\${lead}`;
    if (quoting === "document") return before + variable(index);
    return before + (quoting === "double" ? `"${word(index)}"` : word(index));
  });
}

function inSingleQuotes(text: string, { word }: Binding): string {
  return quote(text).replace(MARK, (_, index) => `'${word(index)}'`);
}

function visitCommand(command: Command, script: Script): void {
  const interpreters = codeWords(command);
  for (const [at, word] of wordsOf(command).entries()) {
    const interpreter = interpreters[at];
    if (interpreter && word.type === "Word") visitCodeWord(word, interpreter, script);
    else if (interpreter) allowNumbers(word, `in code for ${interpreter.program}`, script);
    else visit(word, "bare", script);
  }
  for (const node of command.prefix) if (node.type === "Assignment") visit(node, "bare", script);
  const reader = codeInput(command);
  for (const node of command.redirects) {
    if (reader && node.type === "HereDoc") visitCodeDocument(node, reader, script);
    else if (reader && node.type === "HereString" && node.target) visitCodeWord(node.target, reader, script);
    else visit(node, "bare", script);
  }
}

/** What flows into `sh` or `python3` is code, and its shape is not known before the run. */
function visitPipeline({ commands }: Pipeline, script: Script): void {
  const readers = commands.map((node) => node.type === "Command" && !hasOwnInput(node) && codeInput(node));
  for (const [at, command] of commands.entries()) {
    const reader = readers.slice(at + 1).find(Boolean);
    if (!reader) visit(command, "bare", script);
    else {
      const redirects = "redirects" in command ? command.redirects : [];
      const bodies = redirects.flatMap((node) => (node.type === "HereDoc" ? node.body : []));
      for (const span of [command, ...bodies]) allowNumbers(span, `in code piped to ${reader.program}`, script);
    }
  }
}

function hasOwnInput({ redirects }: Command): boolean {
  return redirects.some(({ operator }) => operator.startsWith("<"));
}

function visitCodeWord(word: Word, interpreter: Interpreter, script: Script): void {
  if (toArg(word, new Map()).fixed) edit(word, script, () => quote(bindCode(word.value, interpreter, script)));
  else allowNumbers(word, partlyKnown(interpreter), script);
}

function visitCodeDocument(document: HereDoc, interpreter: Interpreter, script: Script): void {
  const { body, delimiter } = document;
  if (!hasMark(body.text)) return;
  if (body.parts?.some(({ type }) => type !== "Literal")) allowNumbers(body, partlyKnown(interpreter), script);
  else {
    const code = delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])|\\\n/g, "$1");
    edit(body, script, () => bindCode(code, interpreter, script).replace(/\n?$/, "\n"));
    renameDelimiter(document, "'", script);
  }
}

function partlyKnown({ program }: Interpreter): string {
  return `in code for ${program} that the shell also expands`;
}

function bindCode(code: string, { program, language }: Interpreter, script: Script): string {
  if (language === "shell") return rewriteShell(code, script);
  if (language === "python") return bindPython(code, script.values);
  return onlyNumbers(code, script.values, hasMark(program) ? "in a program's place" : `in code for ${program}`);
}

/** A quoted document expands nothing. It becomes an unquoted one in which all but the values is escaped. */
function visitDocument(document: HereDoc, script: Script): void {
  const { body, delimiter } = document;
  if (!hasMark(body.text)) return;
  if (!delimiter?.quoted) visit(body, "document", script);
  else edit(body, script, (text) => text.replace(/[$`\\]/g, "\\$&").replace(MARK, (_, at) => script.variable(at)));
  renameDelimiter(document, "", script);
}

/** To a name that no value can know in advance, and so cannot end the document with. */
function renameDelimiter({ delimiter, closing }: HereDoc, quotes: "'" | "", script: Script): void {
  const name = `END_${randomUUID()}`;
  if (delimiter) script.edits.push({ pos: delimiter.pos, end: delimiter.end, text: quotes + name + quotes });
  if (closing) script.edits.push({ pos: closing.pos, end: closing.end, text: name });
}
