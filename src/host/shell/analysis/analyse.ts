import { type Invocation, programOf } from "./call.js";
import { filesOf } from "./files.js";
import { splitGit } from "./git.js";
import { hardstopOfCall, hardstopOfWrite, unconfinedOf } from "./hazards.js";
import { onlyReads } from "./read-only.js";
import { walk } from "./walk.js";
import { type Arg, literal, spell } from "./words.js";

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
}

export interface Analysis {
  /** False for a syntax error, or past a limit of size or depth. The rest then tells only what was seen. */
  understood: boolean;
  parts: Part[];
  /** True only when the command is certain to change nothing. */
  readOnly: boolean;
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
  const { understood, calls, forkBomb, ...redirected } = walk(command, where);
  const files = [...calls.map(filesOf), redirected];
  const reads = unique(files.flatMap((each) => each.reads));
  const writes = unique(files.flatMap((each) => each.writes));
  const parts = calls.map(toPart);
  const hardstops = [...calls.map((call) => hardstopOfCall(call, where.home)), ...writes.map(hardstopOfWrite)];
  return {
    understood,
    parts,
    readOnly: understood && parts.every((part) => part.readOnly),
    reads,
    writes,
    redirects: unique(redirected.writes),
    hardstop: forkBomb ? "a fork bomb" : hardstops.find(Boolean),
    unconfined: calls.map(unconfinedOf).find(Boolean),
  };
}

function toPart(call: Invocation): Part {
  const text = spell([...call.prefix, ...call.argv]);
  const forms = unique([text, ...call.spellings.flatMap(variants).map(spell).filter(Boolean)]);
  return { text, argv: call.argv.map((arg) => arg.text), forms, readOnly: onlyReads(call), exact: call.exact };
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
