import { type Invocation, programOf } from "./call.js";
import { filesOf } from "./files.js";
import { type Checkout, checkoutOf, splitGit } from "./git.js";
import { hardstopOfCall, hardstopOfWrite, unconfinedOf } from "./hazards.js";
import { type Outward, outwardOf } from "./outward.js";
import { onlyReads } from "./read-only.js";
import { walk } from "./walk.js";
import { type Arg, literal, names, spell } from "./words.js";

const FILE_PROGRAMS = names("touch mkdir rmdir cp mv rm ln chmod tee truncate yes");

/** One simple command, wherever in the script it stands. */
export interface Part {
  /** What an allow rule must match: unquoted, with whatever changes its meaning and without harmless wrappers. */
  text: string;
  /** The program and its arguments, without any wrapper or assignment. */
  argv: string[];
  /** Every spelling on which a deny or ask rule is tried, `text` first. */
  forms: string[];
  readOnly: boolean;
  /** False when what will run is not known before the run. */
  exact: boolean;
  /** It only reads, or works on files with one of the system's own programs. */
  isOffline: boolean;
  outward?: Outward;
  checkout?: Checkout;
}

export interface Analysis {
  /** False for a syntax error, or past a limit of size or depth. The rest then tells only what was seen. */
  understood: boolean;
  /** That limit, as the end of a sentence that starts with "the command". */
  pastLimit?: string;
  parts: Part[];
  /** True only when the command is certain to change nothing. */
  readOnly: boolean;
  isOffline: boolean;
  /** Absolute paths that the command visibly reads. Links are not followed, and globs stay globs. */
  reads: string[];
  writes: string[];
  /** The writes that no part's text shows. */
  redirects: string[];
  /** Why it must be asked about in every mode, such as "deleting the home folder". */
  hardstop?: string;
  /** Why a sandbox cannot hold it, such as "installing system packages". */
  unconfined?: string;
}

/** Says what a bash command would do, from its text alone. */
export function analyse(command: string, where: { cwd: string; home: string }): Analysis {
  const { understood, pastLimit, calls, forkBomb, ...redirected } = walk(command, where);
  const files = [...calls.map(filesOf), redirected];
  const reads = unique(files.flatMap((each) => each.reads));
  const writes = unique(files.flatMap((each) => each.writes));
  const parts = calls.map(toPart);
  const hardstops = [...calls.map((call) => hardstopOfCall(call, where.home)), ...writes.map(hardstopOfWrite)];
  return {
    understood,
    pastLimit,
    parts,
    readOnly: understood && parts.every((part) => part.readOnly),
    isOffline: understood && !command.includes("/dev/tcp") && parts.every((part) => part.isOffline),
    reads,
    writes,
    redirects: unique(redirected.writes),
    hardstop: forkBomb ? "a fork bomb" : hardstops.find(Boolean),
    unconfined: calls.map(unconfinedOf).find(Boolean),
  };
}

/** A wrong yes costs the command its network, and nothing else. */
function staysOffline(call: Invocation): boolean {
  return (
    (call.exact && call.prefix.length === 0 && FILE_PROGRAMS.includes(call.argv[0]?.text ?? "")) ||
    onlyReads({ ...call, hasEffects: call.prefix.length > 0 })
  );
}

function toPart(call: Invocation): Part {
  const text = spell([...call.prefix, ...call.argv]);
  const forms = unique([text, ...call.spellings.flatMap(variants).map(spell).filter(Boolean)]);
  return {
    text,
    argv: call.argv.map((arg) => arg.text),
    forms,
    readOnly: onlyReads(call),
    exact: call.exact,
    isOffline: staysOffline(call),
    outward: outwardOf(call),
    checkout: checkoutOf(call),
  };
}

function variants(argv: Arg[]): Arg[][] {
  if (/^\w+=/.test(argv[0]?.text ?? "")) return [argv];
  const program = literal(programOf(argv));
  const args = argv.slice(1);
  const expanded = args.map((arg) => literal(arg.value ?? arg.text));
  const withoutGitOptions = program.text === "git" ? [[program, ...splitGit(args).operands]] : [];
  return [argv, [program, ...args], [program, ...expanded], ...withoutGitOptions];
}

function unique(list: string[]): string[] {
  return [...new Set(list)];
}
