import { ToolError } from "../../core/index.js";

interface GitRequest {
  paths: string[];
  args: string[];
  message: string;
  format: string;
  branch: string;
  url: string;
  remote: string;
  maxCount: number;
}

type Facts = Record<string, unknown>;

export interface Operation {
  /** What follows `git`. */
  words(request: GitRequest): string[];
  read?(stdout: string, request: GitRequest): Facts;
  /** For one that changes something: the output's key that says that it did. */
  done?: string;
}

const PLAIN_DIFF = ["--no-color", "--no-ext-diff"];
const LOG_FORMAT = "%H%x1f%an%x1f%ae%x1f%aI%x1f%s";
const CONFLICT = /^(U.|.U|AA|DD)/;

const given = (...words: string[]): string[] => words.filter(Boolean);
const linesOf = (text: string): string[] => text.split("\n").filter(Boolean);

export const OPERATIONS = {
  status: { words: () => ["status", "--porcelain", "--branch", "--no-renames", "-z"], read: readStatus },
  diff: { words: ({ args, paths }) => ["diff", ...PLAIN_DIFF, ...args, "--", ...paths], read: readDiff },
  log: {
    words: ({ maxCount, format, args, paths }) => [
      ...["log", `--max-count=${maxCount}`, `--format=${format || LOG_FORMAT}`],
      ...[...args, "--", ...paths],
    ],
    read: (output, { format }) => (format ? { output } : readLog(output)),
  },
  show: {
    words: ({ format, args }) => ["show", ...PLAIN_DIFF, ...given(format && `--format=${format}`), ...args],
    read: (output) => ({ output }),
  },
  branch: { words: () => ["branch", "--all", "--format=%(HEAD)%(refname)"], read: readBranches },
  remote: { words: () => ["remote", "--verbose"], read: readRemotes },
  add: { words: ({ paths }) => ["add", "--", ...(paths.length > 0 ? paths : ["."])], done: "staged" },
  commit: {
    words: ({ message }) => ["commit", "-m", needed(message, "message")],
    read: (_, { message }) => ({ message }),
    done: "committed",
  },
  checkout: {
    words: ({ args, branch, paths }) => ["checkout", ...args, ...given(branch), "--", ...paths],
    read: (_, { branch, paths }) => ({ branch, paths }),
    done: "switched",
  },
  init: { words: () => ["init"], done: "initialized" },
  clone: { words: ({ url }) => ["clone", "--", needed(url, "url")], read: (_, { url }) => ({ url }), done: "cloned" },
  push: exchange("push", "pushed"),
  pull: exchange("pull", "pulled"),
} satisfies Record<string, Operation>;

function exchange(verb: string, done: string): Operation {
  return {
    words: ({ remote, branch }) => [verb, remote, ...given(branch)],
    read: (_, { remote, branch }) => ({ remote, branch }),
    done,
  };
}

function needed(text: string, name: string): string {
  if (!text) throw new ToolError(`This git operation needs a ${name}. Give it one.`);
  return text;
}

function readStatus(stdout: string): Facts {
  const [header = "", ...entries] = stdout.split("\0").filter(Boolean);
  const changes = entries.filter((entry) => !CONFLICT.test(entry));
  const pathsOf = (some: string[], state: RegExp): string[] =>
    some.filter((entry) => state.test(entry)).map((entry) => entry.slice(3));
  return {
    branch: header.replace(/^## (No commits yet on )?|\.\.\..*$/g, ""),
    staged: pathsOf(changes, /^[^ ?]/),
    unstaged: pathsOf(changes, /^.[^ ?]/),
    untracked: pathsOf(changes, /^\?/),
    conflicts: pathsOf(entries, CONFLICT),
  };
}

function readDiff(diff: string): Facts {
  // Only hunks count: a file's header has lines that start with + and - too.
  const lines = diff.split(/^diff --.*/m).flatMap((file) => linesOf(file.split(/^@@.*/m).slice(1).join("")));
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { diff, additions: count("+"), deletions: count("-") };
}

function readLog(stdout: string): Facts {
  const commits = linesOf(stdout).map((line) => {
    const [hash, author, email, date, message] = line.split("\x1f");
    return { hash, author, email, date, message };
  });
  return { commits, count: commits.length };
}

function readBranches(stdout: string): Facts {
  const branches = linesOf(stdout).map((line) => ({
    name: line.slice(1).replace(/^refs\/\w+\//, ""),
    current: line.startsWith("*"),
    remote: line.startsWith(" refs/remotes/"),
  }));
  return { branches, current: branches.find(({ current }) => current)?.name ?? "", count: branches.length };
}

function readRemotes(stdout: string): Facts {
  const remotes = [...stdout.matchAll(/^(\S+)\t(.*) \((\w+)\)/gm)].map(([, name, url, type]) => ({ name, url, type }));
  return { remotes, count: remotes.length };
}
