import type { Invocation } from "./call.js";
import { parseCommandArguments, valuesOf } from "./options.js";
import { type Arg, literal, names, spell, unknown } from "./words.js";

/** Where an interpreter gets its code. */
export type Code = { from: "argument" | "file"; arg: Arg } | { from: "input" };

const SHELL = /^(ba|da|a|z|k|mk|c|tc|fi)?sh$/;
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;
/** What a plain `sh` may read differently from bash: to dash, `[[ a > b ]]` writes a file. */
const BASH_ONLY = /\[\[|\(\(|\$['"[]|&>|\{[^}\s]{0,200},/;

/** Each interpreter's options that carry code, and its other options that take a value. */
const INTERPRETERS: [program: RegExp, code: string, valued: string][] = [
  [/^(python|pypy)[\d.]*$/, "-c -m", "-W -X"],
  [/^(node|nodejs|bun)$/, "-e -p --eval --print", "-r --require --import --input-type"],
  [/^perl[\d.]*$/, "-e -E", "-I -M"],
  [/^ruby[\d.]*$/, "-e", "-I -r"],
  [/^php[\d.]*$/, "-r -R -f", "-d"],
  [/^(lua[\d.]*|osascript|Rscript)$/, "-e", "-l"],
  [/^(pwsh|source|\.)$/, "-c", ""],
];

export function codeOf(call: Invocation): Code | undefined {
  const args = call.argv.slice(1);
  if (SHELL.test(call.program)) {
    const { options, operands } = parseCommandArguments(args.map(plusAsMinus), "-o -O --rcfile --init-file", true);
    const has = (option: string): boolean => options.some(({ name }) => name === option);
    if (has("-c")) return operands[0] && { from: "argument", arg: operands[0] };
    return fileOrInput(has("-s") ? undefined : operands[0]);
  }
  const script = scriptArgument(call.program, args);
  if (script) return { from: "argument", arg: script };
  const [, code, valued] = INTERPRETERS.find(([program]) => program.test(call.program)) ?? [];
  if (!code) return undefined;
  const parsed = parseCommandArguments(args, `${code} ${valued}`, true);
  const [arg] = valuesOf(parsed, code);
  return arg ? { from: "argument", arg } : fileOrInput(parsed.operands[0]);
}

/** The shell source that a call runs, where the command itself shows it. */
export function scriptOf(call: Invocation): Arg | undefined {
  if (!SHELL.test(call.program)) return scriptArgument(call.program, call.argv.slice(1));
  const code = codeOf(call);
  if (code?.from === "argument") return code.arg;
  return code?.from === "input" && call.input.text !== undefined ? unknown(call.input.text) : undefined;
}

/** Whether the call does nothing but run its script, just as that was parsed. */
export function isPlainLauncher({ argv, prefix }: Invocation, script: Arg): boolean {
  const [launcher = "", ...options] = argv.slice(0, -1).map(({ text }) => text);
  if (!script.fixed || prefix.length > 0) return false;
  if (launcher === "eval") return true;
  const isBash = launcher === "bash" || (launcher === "sh" && !BASH_ONLY.test(script.text));
  return isBash && argv.at(-1) === script && options.every((option) => /^-[ceux]+$/.test(option));
}

function scriptArgument(program: string, args: Arg[]): Arg | undefined {
  if (program === "eval") return joined(args[0]?.text === "--" ? args.slice(1) : args);
  if (program === "watch") return joined(parseCommandArguments(args, "-n --interval", true).operands);
  if (program === "trap") return parseCommandArguments(args).operands[0];
  if (program === "env") {
    const parsed = parseCommandArguments(args, "-S --split-string", true);
    const split = valuesOf(parsed, "-S --split-string");
    return split.length > 0 ? joined([...split, ...parsed.operands]) : undefined;
  }
  if (!names("su runuser flock script").includes(program)) return undefined;
  return valuesOf(parseCommandArguments(args, "-c --command"), "-c --command")[0];
}

function joined(args: Arg[]): Arg {
  const whole = args.every(({ fixed }) => fixed) ? literal(spell(args)) : unknown(spell(args));
  return { ...whole, downloaded: args.some(({ downloaded }) => downloaded) };
}

function fileOrInput(arg: Arg | undefined): Code {
  return !arg || STANDARD_INPUT.test(arg.text) ? { from: "input" } : { from: "file", arg };
}

/** A shell takes `+e` as an option too. */
function plusAsMinus(arg: Arg): Arg {
  return /^\+\w+$/.test(arg.text) ? literal(`-${arg.text.slice(1)}`) : arg;
}
