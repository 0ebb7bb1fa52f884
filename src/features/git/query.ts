import { join } from "node:path";
import { type Call, lines, PermissionError, ToolError } from "../../core/index.js";
import { gitIn } from "../../host/git/git.js";
import { locateRepository } from "../../host/git/locate.js";
import type { Host } from "../../host/host.js";

interface Query {
  action: "status" | "diff" | "log" | "show" | "blame";
  ref?: string;
  path?: string;
}

const LOG_LENGTH = 50;
const MAX_NAMED = 100;
const PLAIN = ["core.fsmonitor=false", "log.showSignature=false", "color.ui=false", "core.quotePath=false"];
const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-relative", "--submodule=short"];

export async function queryGit(
  { settings, paths, shell, programs }: Host,
  { action, ref = "", path }: Query,
  call: Call,
): Promise<string> {
  if (!programs.find("git")) throw new ToolError("git is not installed. Use the file tools instead.");
  const top = locateRepository(settings.cwd)?.top;
  if (!top) throw new ToolError("The working folder is not in a git repository.");

  const run = gitIn(shell, { config: PLAIN }, call);
  const git = (...args: string[]): Promise<string> =>
    run(["--no-optional-locks", ...args]).catch((error) => {
      // git repeats the ref as `commits` spelt it.
      throw error instanceof ToolError ? new ToolError(error.message.replaceAll("^{commit}", "")) : error;
    });
  const refuseClosed = (file: string): void => {
    if (paths.isClosed(file)) throw new PermissionError(`${paths.show(file)} is closed to reading`);
  };
  const file = path ? paths.resolve(path) : undefined;
  const only = file ? [`:(literal)${file}`] : [];

  /** Asks for the names first, so that the content of a closed file is never produced. */
  const changes = async (...args: string[]): Promise<string> => {
    const names = await git(...args, "--format=", "--name-only", "--no-renames", "-z", "--", ...only);
    if (!names && args[0] === "diff") return "No changes.";
    const all = [...new Set(names.split("\0"))].filter(Boolean);
    const closed = all.filter((name) => paths.isClosed(join(top, name)));
    // With their names, git need not look at every file again.
    const isFew = args[0] === "diff" && all.length <= MAX_NAMED && !names.includes("\uFFFD");
    const within = isFew ? all.map((name) => `:(top,literal)${name}`) : only;
    const text = await git(...args, "--", ...within, ...closed.map((name) => `:(top,literal,exclude)${name}`));
    return lines(text, closed.length > 0 && `Closed to reading, and left out: ${closed.join(", ")}`) || "No changes.";
  };

  switch (action) {
    case "status":
      return git("status", "--short", "--branch", "--", ...only);
    case "log": {
      const [, count, from = ref] = /^(?:-n ?|--max-count[= ]|-)(\d+) *(.*)$/.exec(ref) ?? [];
      const most = Number(count ?? LOG_LENGTH);
      const format = [`-${most + 1}`, "--date=short", "--format=%h %ad %an: %s"];
      const found = (await git("log", ...format, ...commits(from), "--", ...only)).split(/(?<=\n)/);
      const more =
        !count && found.length > most
          ? `[Cut at ${most} commits. For more, start ref with a count, such as -200.]`
          : "";
      return found.slice(0, most).join("") + more || "No commits.";
    }
    case "diff": {
      const [, option, range = ref] = /^(--staged|--cached)(?: +|$)(.*)$/.exec(ref) ?? [];
      return changes("diff", ...PLAIN_DIFF, ...(option ? [option] : []), ...commits(range));
    }
    case "blame":
      if (!file) throw new ToolError("blame needs the path of a file.");
      refuseClosed(file);
      return git("blame", "--no-textconv", "--date=short", ...commits(ref), "--", file);
    case "show": {
      const [, commit, name] = /^([^:]+):(.+)$/.exec(ref) ?? [];
      if (!commit || !name) return changes("show", ...PLAIN_DIFF, "-m", "--first-parent", ...commits(ref));
      refuseClosed(join(/^\.\.?\//.test(name) ? settings.cwd : top, name));
      return git("show", "--no-textconv", `${commits(commit)}:${name}`, "--");
    }
  }
}

/** A ref as an argument that can name only commits: no option, and no file's content by its hash. */
function commits(ref: string): string[] {
  if (/^-|[:\s\0]/.test(ref)) throw new ToolError(`${ref} is not a commit or a range. Try HEAD~1 or main..HEAD.`);
  const parts = ref.split(/(\.{2,3})/).map((part) => (/^\.*$/.test(part) ? part : `${part}^{commit}`));
  return ref ? [parts.join("")] : [];
}
