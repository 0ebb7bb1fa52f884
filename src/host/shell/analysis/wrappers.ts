import { resolve } from "node:path";
import { type Invocation, isAssignment, isCosmetic, programOf } from "./call.js";
import { type CommandArguments, parseCommandArguments, valuesOf } from "./options.js";
import { type Arg, literal, names, unknown } from "./words.js";

interface Wrapper {
  /** The options that take a value. */
  valued?: string;
  /** Operands of its own before the command. */
  operands?: number;
  /** The options with which it changes nothing about the command. Absent if it always does. */
  harmless?: string;
}

const harmless = (valued = "", flags = ""): Wrapper => ({ valued, harmless: `${valued} ${flags}` });
const XARGS_VALUED = "-I -n -L -P -s -d -E --max-args --max-procs --max-chars --delimiter";

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: harmless(),
    command: harmless("", "-p"),
    noglob: harmless(),
    nohup: harmless(),
    nice: harmless("-n --adjustment", "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9"),
    ionice: harmless("-c -n --class --classdata", "-t"),
    stdbuf: harmless("-i -o -e --input --output --error"),
    timeout: { ...harmless("-s -k --signal --kill-after", "-v --foreground --preserve-status"), operands: 1 },
    time: { valued: "-f -o --format --output", harmless: "-f -p -v --format --verbose" },
    exec: { valued: "-a", harmless: "" },
    env: { valued: "-u -C -S -P -a --unset --chdir --split-string --argv0", harmless: "" },
    xargs: {
      valued: `${XARGS_VALUED} -a -J --arg-file --process-slot-var`,
      harmless: `${XARGS_VALUED} -0 -r -t -x --null --no-run-if-empty`,
    },
    sudo: { valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot" },
    doas: { valued: "-u -C" },
    pkexec: { valued: "--user" },
    run0: { valued: "-u -g -D --user --group --chdir" },
    busybox: {},
    setsid: {},
    unbuffer: {},
    caffeinate: { valued: "-t -w" },
    chroot: { operands: 1 },
    taskset: { operands: 1 },
    flock: { valued: "-w -E --timeout", operands: 1 },
    strace: { valued: "-e -o -p -s -u -E -P" },
    rtk: {},
  }),
);

/** Takes one wrapper off, or gives nothing when the program is not one that runs the rest of its line. */
export function unwrap(call: Invocation): Invocation | undefined {
  const wrapper = WRAPPERS.get(call.program);
  if (!wrapper) return undefined;
  const parsed = parseCommandArguments(call.argv.slice(1), wrapper.valued, true);
  if (call.program === "command" && parsed.options.some(({ name }) => /^-[vV]$/.test(name))) return undefined;
  const rest = parsed.operands.slice(wrapper.operands);
  const start = rest.findIndex((arg) => !isAssignment(arg) && arg.text !== "-");
  if (start < 0 || rest[start]?.text === "-c" || valuesOf(parsed, "-S --split-string").length > 0) return undefined;

  const own = call.argv.slice(0, call.argv.length - rest.length);
  const [assignments, command] = [rest.slice(0, start), rest.slice(start)];
  const argv = call.program === "xargs" ? withInput(command, parsed, call) : command;
  const isHarmless =
    wrapper.harmless !== undefined &&
    own[0]?.text === call.program &&
    [...own, ...assignments].every(({ fixed }) => fixed) &&
    parsed.options.every(({ name }) => names(wrapper.harmless ?? "").includes(name));
  const [folder] = valuesOf(parsed, call.program === "env" ? "-C --chdir" : "-D --chdir");
  return {
    ...call,
    program: programOf(argv),
    argv,
    prefix: [...call.prefix, ...(isHarmless ? [] : own), ...assignments],
    spellings: [...call.spellings, rest, argv],
    cwd: resolve(call.cwd, folder?.value ?? "."),
    hasEffects: call.hasEffects || !isHarmless || !assignments.every(({ text }) => isCosmetic(text)),
  };
}

/** The commands that `find -exec` runs. */
export function commandsOfFind(call: Invocation): Arg[][] {
  if (call.program !== "find") return [];
  const commands: Arg[][] = [];
  let open: Arg[] | undefined;
  for (const arg of call.argv) {
    if (!open) {
      open = /^-(exec|ok)(dir)?$/.test(arg.text) ? [] : undefined;
      if (open) commands.push(open);
    } else if (arg.text === ";" || (arg.text === "+" && open.at(-1)?.text === "{}")) open = undefined;
    else open.push(arg.text.includes("{}") ? { ...unknown(arg.text), mayBeOption: arg.mayBeOption } : arg);
  }
  return commands;
}

/** Puts a stand-in where xargs will put the words that it reads. */
function withInput(command: Arg[], parsed: CommandArguments, { input }: Invocation): Arg[] {
  const standIn = (text: string): Arg => ({ ...unknown(text), downloaded: input.downloaded });
  const markers = valuesOf(parsed, "-I -J");
  const isMarked = ({ text }: Arg): boolean => markers.some((marker) => text.includes(marker.text));
  const marked = command.map((arg) => (isMarked(arg) ? standIn(arg.text) : arg));
  if (command.some(isMarked)) return marked;
  const guesses = names(input.text ?? "").map((word) => ({ ...literal(word), fixed: false, mayBeOption: true }));
  return [...marked, ...(guesses.length > 0 ? guesses : [standIn("{}")])];
}
