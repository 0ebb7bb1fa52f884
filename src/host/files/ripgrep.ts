import { spawn } from "node:child_process";
import { once } from "node:events";
import { headOf } from "../../core/index.js";

/** Dot files count, version control's data does not, and .gitignore holds outside a repository too. */
const WALK = ["--no-config", "--hidden", "--no-require-git", "--no-messages"];

const NOT_VCS = ["--glob=!.git", "--glob=!.hg", "--glob=!.svn", "--glob=!.jj"];

export interface RipgrepRun {
  args: string[];
  cwd: string;
  /** For git's global ignore file. */
  userHome: string;
  signal: AbortSignal;
  separator: "\n" | "\0";
}

/** Yields ripgrep's records as they come. Leaving the loop early stops the search. */
export async function* ripgrep({ args, cwd, userHome, signal, separator }: RipgrepRun): AsyncGenerator<string> {
  const env = { HOME: userHome };
  const child = spawn(await ripgrepPath(), [...WALK, ...NOT_VCS, ...args], {
    cwd,
    env,
    signal,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  closed.catch(() => {});
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = headOf(complaint + text, 2000);
  });
  try {
    let unfinished = "";
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const records = (unfinished + chunk).split(separator);
      unfinished = records.pop() ?? "";
      yield* records;
    }
    const [code] = await closed;
    if (code === 2 && complaint && !complaint.includes("No files were searched"))
      throw new RipgrepError(complaint.trim());
  } finally {
    child.kill();
  }
}

export async function ripgrepPath(): Promise<string> {
  return (await import("@vscode/ripgrep")).rgPath;
}

/** A complaint about the arguments, such as a bad pattern. */
export class RipgrepError extends Error {}
