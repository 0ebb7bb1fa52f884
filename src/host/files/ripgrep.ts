import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { headOf } from "../../core/index.js";

/** Dot files count, version control's data does not, and .gitignore holds outside a repository too. */
const WALK = ["--no-config", "--hidden", "--no-require-git", "--no-ignore-messages"];

const NOT_VCS = ["--glob=!.git", "--glob=!.hg", "--glob=!.svn", "--glob=!.jj"];

/** Not a link that leads nowhere or in a circle, nor a file that has just gone. */
const UNREADABLE = /^rg: (\..*?): .*\(os error (?:1|5|13|36|63)\)$/;
const ABOUT_A_FILE = /^rg: (\.|File system loop)|\(os error \d+\)$/;

export interface RipgrepRun {
  args: string[];
  cwd: string;
  /** For git's global ignore file. */
  userHome: string;
  signal: AbortSignal;
  separator: "\n" | "\0";
  /** Hears of each file or folder that the system does not let it read. */
  onUnreadable?(name: string): void;
}

/** Yields ripgrep's records as they come. Leaving the loop early stops the search. */
export async function* ripgrep(run: RipgrepRun): AsyncGenerator<string> {
  for await (const records of ripgrepBatches(run)) yield* records;
}

export async function* ripgrepBatches(run: RipgrepRun): AsyncGenerator<string[]> {
  const { args, cwd, userHome, signal, separator, onUnreadable } = run;
  const env = { HOME: userHome };
  const child = spawn(await ripgrepPath(), [...WALK, ...(onUnreadable ? [] : ["--no-messages"]), ...NOT_VCS, ...args], {
    cwd,
    env,
    signal,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  closed.catch(() => {});
  let complaint = "";
  createInterface({ input: child.stderr }).on("line", (line) => {
    const name = UNREADABLE.exec(line)?.[1];
    if (name) onUnreadable?.(name);
    else if (!ABOUT_A_FILE.test(line)) complaint = headOf(`${complaint}${line}\n`, 2000);
  });
  try {
    let unfinished = "";
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const records = (unfinished + chunk).split(separator);
      unfinished = records.pop() ?? "";
      yield records;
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
