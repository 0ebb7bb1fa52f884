import { type Assignment, parse, type Word, type WordPart } from "unbash";

/** One word of a command, and how much of it is known before the run. */
export interface Arg {
  /** Without its quotes, and with expansions as they were written. */
  text: string;
  /** The best guess: `~` and known variables are expanded, and `*` stands for what is unknown after a known start. */
  value: string | undefined;
  /** Whether it is certain to be one word, with nothing filled in by the shell but `~`. */
  fixed: boolean;
  mayBeOption: boolean;
  /** Whether its expansions are all quoted, so that it stays one word. */
  single?: boolean;
  /** Whether curl or wget supplies it. */
  downloaded?: boolean;
}

export type Variables = Map<string, string | undefined>;

const MAX_VALUE = 4096;
const MAX_ALTERNATIVES = 64;
const PLAIN = ["Literal", "SingleQuoted", "AnsiCQuoted"];
const PATTERNS = ["Glob", "ExtendedGlob", "BraceExpansion"];

export const literal = (text: string): Arg => ({ text, value: text, fixed: true, mayBeOption: text.startsWith("-") });
export const unknown = (text: string): Arg => ({ text, value: undefined, fixed: false, mayBeOption: true });
export const spell = (args: Arg[]): string => args.map(({ text }) => text).join(" ");

/** Splits a table's entry into its names. */
export const names = (list: string): string[] => list.split(/\s+/).filter(Boolean);

export function toArg(word: Word | Assignment, variables: Variables): Arg {
  if (word.type === "Assignment") {
    const { text, value } = word.value.type === "Word" ? toArg(word.value, variables) : unknown(word.text);
    const isPlain = word.value.type === "Word" && !word.append && !word.index;
    if (!isPlain) return unknown(word.text);
    return { ...unknown(`${word.name}=${text}`), value: value && `${word.name}=${value}` };
  }
  if (!word.parts) return { ...literal(word.value), value: expandTilde(word, word.value, variables) };
  const pieces = word.parts.flatMap((part): readonly WordPart[] =>
    part.type === "DoubleQuoted" ? part.parts : [part],
  );
  const values = pieces.map((piece) => guess(piece, variables));
  const isKnown = pieces.length === 0 || values[0] !== undefined;
  const value = isKnown ? expandTilde(word, values.map((each) => each ?? "*").join(""), variables) : undefined;
  const fixed = pieces.every(({ type }) => PLAIN.includes(type));
  const maySplit = word.parts.some(({ type }) => ![...PLAIN, ...PATTERNS, "DoubleQuoted"].includes(type));
  const startsPlainly = PLAIN.includes(pieces[0]?.type ?? "") && /^[^-]/.test(values[0] ?? "");
  const mayBeOption = fixed ? word.value.startsWith("-") : maySplit || !startsPlainly || word.text.includes("@");
  const single = word.parts.every(({ type }) => [...PLAIN, "DoubleQuoted"].includes(type)) && !word.text.includes("@");
  return { text: word.value, value, fixed, mayBeOption, single };
}

/** `a{b,c}` as `ab` and `ac`. Nested braces and ranges stay as they are, and so are not fixed. */
export function expandBraces(word: Word | Assignment, room = MAX_ALTERNATIVES): (Word | Assignment)[] {
  const brace = word.type === "Word" ? word.parts?.find(({ type }) => type === "BraceExpansion") : undefined;
  const choices = brace?.text.match(/^\{([\w~$/.*,=+-]+)\}$/)?.[1]?.split(",") ?? [];
  if (!brace || choices.length < 2 || choices.length > room || word.text.length > MAX_VALUE) return [word];
  const [before, after] = [word.text.slice(0, brace.pos - word.pos), word.text.slice(brace.end - word.pos)];
  if (`${before}${brace.text}`.replaceAll("$HOME", "").includes("$") || after.startsWith("#")) return [word];
  const command = parse(`: ${choices.map((choice) => before + choice + after).join(" ")}`).commands[0]?.command;
  if (command?.type !== "Command") return [word];
  return command.args.flatMap((each) => expandBraces(each, room / choices.length));
}

/** Remembers `NAME=value`, so that a later `$NAME` can be guessed. */
export function assign({ text, value }: Arg, variables: Variables): void {
  const name = /^(\w+)=/.exec(text)?.[1];
  if (name) variables.set(name, value && value.length <= MAX_VALUE ? value.slice(name.length + 1) : undefined);
}

function guess(piece: WordPart, variables: Variables): string | undefined {
  if (piece.type === "SimpleExpansion") return variables.get(piece.text.slice(1));
  if (piece.type === "CommandExpansion")
    return /^(\$\(pwd\)|`pwd`)$/.test(piece.text) ? variables.get("PWD") : undefined;
  if (piece.type !== "ParameterExpansion") return "value" in piece ? piece.value : undefined;
  const keepsValue = !piece.prefix && (!piece.operation || /^:?[-=?]$/.test(piece.operation.operator));
  return keepsValue || piece.text.endsWith("%/}") ? variables.get(piece.parameter) : undefined;
}

function expandTilde(word: Word, value: string, variables: Variables): string {
  const home = variables.get("HOME");
  const user = /^~([\w.-]*)(\/|$)/.exec(word.text)?.[1];
  if (user === undefined || !home) return value;
  if (user === "" || home.endsWith(`/${user}`)) return home + value.slice(user.length + 1);
  return (user === "root" ? "/" : "/home/") + value.slice(1);
}
