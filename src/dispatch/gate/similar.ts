// The wider things that one approval can cover: every edit in the workspace, or every command with a prefix.

import { basename, sep } from "node:path";
import { isWithin } from "../../host/files/paths.js";
import { names } from "../../host/shell/analysis/words.js";
import type { Subject } from "./subjects.js";

export type Similar = { kind: "edits" } | { kind: "prefix"; text: string };

/** The name of one of these says nothing of what it will do, so a prefix needs the word after it. */
const RUNNERS = names(`git gh npm pnpm yarn bun deno npx bunx uv uvx pip pip3 pipx poetry cargo go docker podman kubectl
  bundle dotnet python python3 node tsx ruby perl php java bash sh zsh`);
const RUNNING_WORDS = names("run exec x dlx tool compose -m");
/** What follows one of these is a file, and no subcommand. */
const FILE_PROGRAMS = names("touch mkdir cp mv ln chmod tee");
/** These run whatever they are given, or destroy it. */
const NEVER = names("rm dd shred find awk sed eval source . exec xargs env sudo su ssh");
const PLAIN_WORD = /^[\w./@:][\w./@:+-]*$/;

export function similarTo(subject: Subject, workspace: readonly string[]): Similar | undefined {
  const { kind, text } = subject;
  if (kind === "command") {
    const prefix = prefixOf(subject);
    return prefix ? { kind: "prefix", text: prefix } : undefined;
  }
  const isEdit =
    kind === "write" && workspace.some((root) => isWithin(root, text)) && !text.split(sep).includes(".git");
  return isEdit ? { kind: "edits" } : undefined;
}

function prefixOf({ text, argv: [program = "", ...args] = [], isOpaque }: Subject): string | undefined {
  const name = basename(program).replace(/(?<=^python3)\.\d+$/, "");
  if (isOpaque || !PLAIN_WORD.test(program) || NEVER.includes(name)) return undefined;
  const words = [program];
  if (RUNNERS.includes(name)) {
    const last = args.findIndex((word) => !RUNNING_WORDS.includes(word));
    const word = args[last] ?? "";
    if (!PLAIN_WORD.test(word)) return undefined;
    // As in `uv run python -c …`.
    if (last > 0 && [...RUNNERS, ...NEVER].includes(basename(word))) return undefined;
    words.push(...args.slice(0, last + 1));
  } else if (!FILE_PROGRAMS.includes(name) && /^[a-z][\w:-]*$/.test(args[0] ?? "")) words.push(args[0] ?? "");
  const prefix = words.join(" ");
  // An assignment or a wrapper before it can change what it does.
  return `${text} `.startsWith(`${prefix} `) ? prefix : undefined;
}

export function covers(similar: Similar, subject: Subject, workspace: readonly string[]): boolean {
  if (similar.kind === "edits") return similarTo(subject, workspace)?.kind === "edits";
  return subject.kind === "command" && !subject.isOpaque && `${subject.text} `.startsWith(`${similar.text} `);
}

export function describeSimilar(similar: Similar): string {
  return similar.kind === "edits" ? "every edit in the workspace" : `any command that starts with \`${similar.text}\``;
}
