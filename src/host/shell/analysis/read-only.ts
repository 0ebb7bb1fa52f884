import { type Invocation, isScriptVariable } from "./call.js";
import { gitOnlyReads } from "./git.js";
import { mentions, parseCommandArguments, valuesOf } from "./options.js";
import { type Arg, names } from "./words.js";

/** Programs with no argument that makes them write or run anything. */
const ALWAYS = new Set(
  names(`ls cat tac pwd echo head tail wc which type grep egrep fgrep stat du df diff cmp comm whoami id groups uname
    true false : cd pushd popd basename dirname realpath readlink cut tr nl rev paste join fold column expand od
    hexdump strings seq sleep expr jq md5sum sha1sum sha256sum sha512sum shasum cksum printenv nproc uptime free ps
    pgrep exit`),
);

/** Programs that only read unless they get one of these options. */
const UNLESS: Record<string, string> = {
  rg: "--pre --hostname-bin -z --search-zip",
  sort: "-o -T --output --compress-program --temporary-directory",
  tree: "-o -R",
  file: "-C -z -Z -p --compile --uncompress --uncompress-noreport --preserve-date",
  base64: "-o --output",
  fd: "-x -X -l --exec --exec-batch --list-details",
};

const VERSIONED = names("node python python3 ruby perl gcc clang make java bash");
const FIND_ACTIONS = /^-(delete|fprint.*|fls|ok|okdir|execdir)$/;

const sedText = (end: string): string => String.raw`(?:\\.|\[(?!\^?\])[^\][\\\n${end}]+\]|[^\\\n[${end}])*`;
const SED_LINE = String.raw`(?:\+?\d+|\$|/${sedText("/")}/I?)`;
const SED_REPLACE = [..."/|#"].map((end) => `s[${end}](?:${sedText(end)}[${end}]){2}[gpiI\\d]*`).join("|");
/** One command that prints, deletes, quits or replaces: never `w`, `r` or `e`. */
const SED_COMMAND = new RegExp(`(?:${SED_LINE}(?:,${SED_LINE})? *)?!?(?:[pdq=]|${SED_REPLACE}) *(?:; *|$)`, "gy");

const isFixed = (args: Arg[]): boolean => args.every(({ fixed }) => fixed);
const hasOnly = (args: Arg[], flags: string, valued = ""): boolean =>
  parseCommandArguments(args, valued).options.every(({ name }) => names(`${flags} ${valued}`).includes(name));

/** Programs whose arguments need a closer look. No word that reaches these can turn into an option. */
const CHECKS: Record<string, (args: Arg[]) => boolean> = {
  git: gitOnlyReads,
  sed: sedOnlyPrints,
  awk: awkOnlyPrints,
  // What `-exec` runs is judged as a part of its own.
  find: (args) => !args.some(({ text }) => FIND_ACTIONS.test(text)),
  uniq: (args) => isFixed(args) && parseCommandArguments(args, "", true).operands.length < 2,
  date: (args) => args.every(({ text }) => /^(\+|-u$|-R$|-I|--iso|--utc$)/.test(text)),
  command: ([option]) => option?.text === "-v" || option?.text === "-V",
  set: (args) => args.every(({ text }) => /^([-+][euxo]+|pipefail)$/.test(text)),
  read: (args) => isFixed(args) && args.every(({ text }) => text === "-r" || isScriptVariable(text)),
  env: (args) => args.length === 0,
  hostname: (args) => args.length === 0,
};

/** Whether the call is certain to change nothing. What is not known here is taken to write. */
export function onlyReads({ program, argv, hasEffects, exact }: Invocation): boolean {
  const [name, ...args] = argv;
  if (hasEffects || !exact) return false;
  if (!name) return true;
  if (name.text.replace(/^(\/usr)?\/bin\//, "") !== program) return false;
  if (ALWAYS.has(program)) return true;
  if (program === "printf") return args[0]?.fixed === true && !/^-|%[^a-zA-Z%]*[hlLjzt]*n/.test(args[0].text);
  if (program === "test" || program === "[") return isPlainTest(args.filter(({ text }) => text !== "]"));
  if (args.some(({ fixed, mayBeOption }) => mayBeOption && !fixed)) return false;
  if (Object.hasOwn(UNLESS, program)) return !mentions(args, UNLESS[program] ?? "");
  if (Object.hasOwn(CHECKS, program)) return CHECKS[program]?.(args) ?? false;
  return VERSIONED.includes(program) && args.length === 1 && args[0]?.text === "--version";
}

/** `test -v 'a[$(rm f)]'` runs rm, and a variable could supply the `-v`. */
function isPlainTest(args: Arg[]): boolean {
  const isOperand = (at: number): boolean =>
    /^(-[a-np-uw-z]|!?=)$/.test(args[at - 1]?.text ?? "") && at === args.length - 1;
  return args.every((arg, at) => (arg.fixed ? arg.text !== "-v" : !arg.mayBeOption || (arg.single && isOperand(at))));
}

function sedOnlyPrints(args: Arg[]): boolean {
  const parsed = parseCommandArguments(args, "-e");
  const given = valuesOf(parsed, "-e");
  // BSD's sed takes the first operand as the script even if a `-e` follows it.
  const scripts = args[0]?.mayBeOption && given.length > 0 ? given : [...given, ...parsed.operands.slice(0, 1)];
  const isPlain = ({ fixed, text }: Arg): boolean =>
    fixed && text.length < 1000 && text.replace(SED_COMMAND, "") === "";
  return hasOnly(args, "-n -E -r -s -z -u --quiet", "-e") && scripts.every(isPlain);
}

function awkOnlyPrints(args: Arg[]): boolean {
  const parsed = parseCommandArguments(args, "-F -v", true);
  const [program] = parsed.operands;
  if (!program?.fixed || !hasOnly(args, "", "-F -v") || !isFixed(valuesOf(parsed, "-F -v"))) return false;
  const code = program.text.replaceAll("||", "");
  const mayRedirect = code.includes("print") && code.includes(">", code.indexOf("print"));
  return !mayRedirect && !/system|getline|[|@]|\\\n/.test(code);
}
