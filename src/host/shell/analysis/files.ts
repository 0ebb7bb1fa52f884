import { basename, resolve } from "node:path";
import type { Invocation } from "./call.js";
import { after, mentions, parseCommandArguments, valuesOf } from "./options.js";
import { type Arg, literal, names } from "./words.js";

interface Files {
  reads?: Arg[];
  writes?: Arg[];
}

type Reader = (args: Arg[]) => Files;

const reads = (valued = ""): Reader => {
  return (args) => ({ reads: parseCommandArguments(args, valued).operands });
};
const writes = (valued = "", skip = 0): Reader => {
  return (args) => ({ writes: parseCommandArguments(args, valued).operands.slice(skip) });
};
const writesTo = (options: string): Reader => {
  return (args) => ({ writes: valuesOf(parseCommandArguments(args, options), options) });
};

/** Streams and sources of bytes, which are no files to protect. */
export const STREAM = /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/;

const SEARCH_VALUED = "-A -B -C -m -d --context --max-count --include --exclude --exclude-dir";

/** Which of a program's arguments are files that it reads or writes. */
const TABLE: [programs: string, Reader][] = [
  ["cat tac nl wc less more bat strings od hexdump xxd base64 base32 rev paste comm cmp diff zcat source .", reads()],
  ["md5sum sha1sum sha256sum sha512sum shasum cksum file column fold expand join uniq tar zip scp rsync", reads()],
  ["head tail", reads("-n -c --lines --bytes")],
  ["cut", reads("-d -f -c -b --delimiter --fields")],
  ["grep egrep fgrep zgrep", (args) => ({ reads: afterProgram(args, SEARCH_VALUED) })],
  ["rg", (args) => ({ reads: afterProgram(args, `${SEARCH_VALUED} -g -t -T -r -M -j --glob --type --replace`) })],
  ["awk gawk mawk", (args) => ({ reads: afterProgram(args, "-F -v") })],
  ["jq", (args) => ({ reads: parseCommandArguments(args).operands.slice(mentions(args, "-f --from-file") ? 0 : 1) })],
  ["sed", (args) => edits(afterProgram(args, "-l"), mentions(args, "-i -I --in-place"))],
  ["perl", (args) => edits(afterProgram(args, "-I -M"), mentions(args, "-i"))],
  ["sort", (args) => ({ ...reads("-k -t -o -S -T --output")(args), ...writesTo("-o --output")(args) })],
  ["tee rm rmdir unlink shred", writes()],
  ["touch truncate mkdir mkfifo", writes("-d -t -r -s -m --date --reference --size --mode")],
  ["chown chgrp", writes("", 1)],
  ["chmod", (args) => writes("", args.some(({ text }) => /^-[rwx]+$/.test(text)) ? 0 : 1)(args)],
  ["cp", copies],
  ["install", (args) => (mentions(args, "-d --directory") ? writes("-m -o -g")(args) : copies(args))],
  ["ln", (args) => ({ writes: copies(args).writes })],
  ["mv", (args) => moves(copies(args))],
  ["dd", (args) => ({ reads: keyed(args, "if="), writes: keyed(args, "of=") })],
  ["curl", writesTo("-o --output")],
  ["wget", writesTo("-O --output-document")],
];
const READERS = new Map(TABLE.flatMap(([programs, reader]) => names(programs).map((name) => [name, reader])));

export function filesOf({ program, argv, cwd }: Invocation): { reads: string[]; writes: string[] } {
  const { reads = [], writes = [] } = READERS.get(program)?.(argv.slice(1)) ?? {};
  return { reads: pathsOf(reads, cwd), writes: pathsOf(writes, cwd) };
}

/** Absolute, without following links. A glob stays a glob, and a word that starts with an unknown is left out. */
export function pathsOf(args: Arg[], cwd: string): string[] {
  const paths = args.flatMap(({ value }) => (value && value !== "-" ? [resolve(cwd, value)] : []));
  return paths.filter((path) => !STREAM.test(path));
}

/** The files of a program whose first operand is a pattern or script, unless an option gives that. */
function afterProgram(args: Arg[], valued: string): Arg[] {
  const giving = "-e -f --regexp --expression --file";
  const parsed = parseCommandArguments(args, `${giving} ${valued}`);
  // The empty word is the suffix in BSD's `sed -i ''`.
  const operands = parsed.operands.filter(({ text }, at) => text !== "" || at > 0 || !mentions(args, "-i"));
  return [...valuesOf(parsed, "-f --file"), ...operands.slice(valuesOf(parsed, giving).length > 0 ? 0 : 1)];
}

function edits(files: Arg[], inPlace: boolean): Files {
  return { reads: files, writes: inPlace ? files : [] };
}

function copies(args: Arg[]): Files {
  const parsed = parseCommandArguments(args, "-t -S -m -o -g --target-directory --suffix --mode --owner --group");
  const [folder] = valuesOf(parsed, "-t --target-directory");
  const target = folder ?? (parsed.operands.length > 1 ? parsed.operands.at(-1) : literal("."));
  const sources = parsed.operands.filter((operand) => operand !== target);
  if (!target?.value) return { reads: sources };
  const isFolder = folder || sources.length > 1 || /(^|\/)(\.{0,2}|~|\$HOME)$/.test(target.text);
  const inside = sources.map(({ value }) => literal(`${target.value}/${basename(value ?? "*")}`));
  return { reads: sources, writes: isFolder ? inside : [target] };
}

function moves({ reads = [], writes = [] }: Files): Files {
  return { reads, writes: [...reads, ...writes] };
}

function keyed(args: Arg[], key: string): Arg[] {
  return args.filter(({ text }) => text.startsWith(key)).map((arg) => after(arg, key.length));
}
