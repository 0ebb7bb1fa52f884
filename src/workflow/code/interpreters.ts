// Which words of a command, and whether its input, a program reads as code.
import type { Command, SyntaxNode } from "unbash";
import { type Invocation, programOf } from "../../host/shell/analysis/call.js";
import { hidesEffects } from "../../host/shell/analysis/evaluation.js";
import { parseCommandArguments, valuesOf } from "../../host/shell/analysis/options.js";
import { codeOf } from "../../host/shell/analysis/scripts.js";
import { type Arg, names, toArg } from "../../host/shell/analysis/words.js";
import { unwrap } from "../../host/shell/analysis/wrappers.js";
import { hasMark } from "./marks.js";

export interface Interpreter {
  program: string;
  /** Absent for a language in which values cannot be kept apart from code. */
  language?: "shell" | "python";
}

const SHELL = /^(ba|da|a|z|k|mk)?sh$/;
const PYTHON = /^(python|pypy)[\d.]*$/;
/** All that follows these is code, of this shell or another. */
const EVALUATORS = names("eval let watch alias");
const DECLARATIONS = names("declare typeset local export readonly");
/** Bash evaluates what these variables are given. */
const EVALUATED = names("RANDOM SRANDOM SECONDS OPTIND HISTCMD PS4 BASH_ENV");
/** Those of sed and awk that give the script. */
const SCRIPT_OPTIONS = "-e -f --expression --file";
const NAMERS = names("read unset mapfile readarray getopts wait");

export const wordsOf = ({ name, args }: Command): Command["args"] => (name ? [name, ...args] : []);

function callOf(argv: Arg[]): Invocation {
  const program = programOf(argv);
  return { program, argv, prefix: [], spellings: [], cwd: "/", input: {}, hasEffects: false, exact: true };
}

/** The command's arguments, and the call that is left once `env`, `timeout` and the like are taken off. */
function read(command: Command): { argv: Arg[]; call: Invocation } {
  const argv = wordsOf(command).map((word) => toArg(word, new Map()));
  let call = callOf(argv);
  for (let inner = unwrap(call); inner; inner = unwrap(call)) call = inner;
  return { argv, call };
}

function interpreterOf({ program }: Invocation): Interpreter {
  if (SHELL.test(program)) return { program, language: "shell" };
  return PYTHON.test(program) ? { program, language: "python" } : { program };
}

/** For each word of a command, the interpreter that takes it as code. */
export function codeWords(command: Command): (Interpreter | undefined)[] {
  const { argv, call } = read(command);
  const found = new Map<Arg, Interpreter>();
  for (const arg of codeArguments(call)) found.set(arg, { program: call.program });
  // A shell or Python may stand anywhere in the line, as after `find -exec` or `uv run`.
  for (const inner of argv.map((_, at) => callOf(argv.slice(at)))) {
    const interpreter = interpreterOf(inner);
    const code = interpreter.language && codeOf(inner);
    const isModule = code?.from === "argument" && inner.argv[inner.argv.indexOf(code.arg) - 1]?.text === "-m";
    if (code?.from === "argument" && !isModule && argv.includes(code.arg)) found.set(code.arg, interpreter);
  }
  return argv.map((arg) => found.get(arg));
}

function codeArguments(call: Invocation): Arg[] {
  const [name, ...args] = call.argv;
  if (name && hasMark(name.text.charAt(0))) return [name];
  if (EVALUATORS.includes(call.program)) return args;
  // An option's value may be part of its word, as in `-eCODE`.
  const holding = (codes: Arg[]): Arg[] =>
    args.filter((arg) => codes.some(({ text }) => hasMark(text) && arg.text.endsWith(text)));
  if (call.program === "ssh") return remoteCommand(call);
  if (/^(g?sed|[gmn]?awk)$/.test(call.program)) {
    const parsed = parseCommandArguments(args, `${SCRIPT_OPTIONS} ${call.program.endsWith("awk") ? "-F -v" : ""}`);
    const given = valuesOf(parsed, SCRIPT_OPTIONS);
    return holding(given.length > 0 ? given : parsed.operands.slice(0, 1));
  }
  const code = codeOf(call);
  // In the place of the script's name, a value could be `-c` and its code, or a part of what `<(…)` prints.
  if (code?.from === "file")
    return hasMark(code.arg.text.charAt(0)) || code.arg.text.startsWith("<(") ? [code.arg] : [];
  return code?.from === "argument" ? holding([code.arg]) : [];
}

function remoteCommand({ argv }: Invocation): Arg[] {
  return parseCommandArguments(argv.slice(1), "-b -c -E -F -i -J -L -l -o -p -R -S").operands.slice(1);
}

/** The interpreter that takes a command's standard input as code. */
export function codeInput(command: Command): Interpreter | undefined {
  const { call } = read(command);
  const isRemoteShell = call.program === "ssh" && remoteCommand(call).every(({ text }) => SHELL.test(text));
  return isRemoteShell || codeOf(call)?.from === "input" ? interpreterOf(call) : undefined;
}

/** Whether bash may take some text as a number or a variable's name here. It runs the `$(…)` in `a[$(…)]` then. */
export function evaluatesText(node: SyntaxNode): boolean {
  if (node.type === "Assignment" && EVALUATED.includes(node.name)) return true;
  if (node.type !== "Command") return hidesEffects(node);
  const { program, argv } = read(node).call;
  const args = argv.slice(1).map(({ text, fixed }) => ({ text, isOpen: hasMark(text) || !fixed }));
  const mayBeV = ({ text }: { text: string }): boolean => text.startsWith("-v") || hasMark(text.charAt(0));
  if (program === "let") return true;
  if (DECLARATIONS.includes(program)) return args.some(({ text }) => !/^\w+(=|$)/.test(text));
  if (NAMERS.includes(program)) return args.some(({ isOpen }) => isOpen);
  if (program === "printf") return args.length > 1 && args.slice(0, 1).some(mayBeV);
  return (program === "test" || program === "[") && args.some((arg, at) => mayBeV(arg) && args[at + 1]?.isOpen);
}
