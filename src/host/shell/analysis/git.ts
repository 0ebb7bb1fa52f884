import { resolve } from "node:path";
import type { Invocation } from "./call.js";
import { mentions, parseCommandArguments, valuesOf } from "./options.js";
import { type Arg, names } from "./words.js";

const READERS = names(`status log diff show blame annotate shortlog whatchanged describe rev-parse rev-list ls-files
  ls-tree cat-file merge-base name-rev show-ref for-each-ref diff-tree diff-files diff-index check-ignore check-attr
  count-objects cherry range-diff grep version`);
const PLAIN_GLOBALS = names("-C -P --no-pager --no-optional-locks --literal-pathspecs --version");
const FILTERS = "--contains --no-contains --merged --no-merged --points-at --sort --format";
const LISTING = names(
  `${FILTERS} -a -r -v -l -n -i --all --remotes --verbose --list --show-current --color --no-color`,
);
const CONFIG_READS = names("-l --list --get --get-all --get-regexp");
const CONFIG_SCOPES = names("--global --local --system --worktree --show-origin --show-scope --name-only --bool");

/** Commands that only read when their first word is one of these. An empty word stands for none. */
const READING_VERBS = new Map([
  ["stash", ["list", "show"]],
  ["worktree", ["list"]],
  ["remote", ["", "get-url"]],
  ["reflog", ["", "show"]],
  ["submodule", ["", "status"]],
]);

/** Parts git's own options from the command and its arguments. */
export function splitGit(args: Arg[]): ReturnType<typeof parseCommandArguments> {
  return parseCommandArguments(args, "-C -c --git-dir --work-tree --namespace --config-env", true);
}

export function gitOnlyReads(args: Arg[]): boolean {
  const { options: globals, operands } = splitGit(args);
  const [command, ...rest] = operands;
  if (!globals.every(({ name, value }) => PLAIN_GLOBALS.includes(name) && value?.fixed !== false)) return false;
  if (!command) return true;
  if (!command.fixed || mentions(rest, "--output --ext-diff --open-files-in-pager --help")) return false;
  if (command.text === "grep" && mentions(rest, "-O")) return false;
  if (READERS.includes(command.text)) return true;
  if (!rest.every(({ fixed }) => fixed)) return false;
  if (command.text === "branch" || command.text === "tag") return onlyLists(rest);
  if (command.text === "config") return onlyGets(rest);
  const [verb] = rest.filter(({ text }) => command.text === "stash" || !/^(-v|--verbose|-\d+)$/.test(text));
  return READING_VERBS.get(command.text)?.includes(verb?.text ?? "") ?? false;
}

function onlyLists(args: Arg[]): boolean {
  const { options, operands } = parseCommandArguments(args, FILTERS);
  const isList = options.some(({ name }) => name === "-l" || name === "--list");
  return options.every(({ name }) => LISTING.includes(name)) && (operands.length === 0 || isList);
}

function onlyGets(args: Arg[]): boolean {
  // Options end at the key: `git config a.b --get` sets it.
  const { options, operands } = parseCommandArguments(args, "", true);
  if (!options.every(({ name }) => CONFIG_READS.includes(name) || CONFIG_SCOPES.includes(name))) return false;
  const isOneKey = operands.length === 1 && /^\w+\./.test(operands[0]?.text ?? "");
  return isOneKey || options.some(({ name }) => CONFIG_READS.includes(name));
}

export function gitCommandOf({ argv, cwd }: Invocation): { verb: string; args: Arg[]; cwd: string } {
  const parsed = splitGit(argv.slice(1));
  const [verb, ...args] = parsed.operands;
  return {
    verb: verb?.text ?? "",
    args,
    cwd: resolve(cwd, ...valuesOf(parsed, "-C").map(({ value, text }) => value ?? text)),
  };
}

/** A git command that rewrites the working tree, with the ranges whose changes it would bring. */
export interface Checkout {
  cwd: string;
  ranges: string[];
}

export function checkoutOf(call: Invocation): Checkout | undefined {
  if (call.program !== "git") return undefined;
  const { verb, args, cwd } = gitCommandOf(call);
  const parsed = parseCommandArguments(args, "-b -B -c -C -m -X --source --onto");
  const named = [...parsed.operands, ...valuesOf(parsed, "--source --onto")].map(({ text }) =>
    text === "-" ? "@{-1}" : text,
  );
  // A branch may be known only from its remote.
  const revisions = named.flatMap((name) => [name, `origin/${name}`]);
  if (verb === "pull")
    return { cwd, ranges: named.length > 0 ? [`HEAD...${named.slice(0, 2).join("/")}`] : ["HEAD...@{upstream}"] };
  if (/^(checkout|switch|restore)$/.test(verb)) return { cwd, ranges: revisions };
  if (verb === "reset" && mentions(args, "--hard --merge --keep"))
    return { cwd, ranges: named.length > 0 ? named : ["HEAD"] };
  if (/^(merge|rebase)$/.test(verb)) return { cwd, ranges: named.map((name) => `HEAD...${name}`) };
  if (/^(cherry-pick|revert)$/.test(verb))
    return { cwd, ranges: named.map((name) => (name.includes("..") ? name : `${name}^!`)) };
  if (verb !== "stash" || /^(list|show|drop|clear)$/.test(named[0] ?? "")) return undefined;
  return { cwd, ranges: [/^(pop|apply)$/.test(named[0] ?? "") ? `${named[1] ?? "stash"}^!` : "HEAD"] };
}
