import { existsSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { codeOf, lazy, type Rule, type SubjectKind, ToolError } from "../../core/index.js";
import { expandTilde, type Settings, tempFolderOf } from "../../settings/settings.js";
import { CREDENTIALS, GIT_HOOKS, PROJECT_SETTINGS, PUBLIC_SSH_FILE, PUBLIC_STATE, START_UP } from "./protected.js";

/** More than a system can open. Following links costs the square of this. */
const MAX_FOLDERS = 2048;

/** The one policy on paths. Except for `resolve`, every function takes a resolved path. */
export interface Paths {
  /** Absolute, with `~` expanded and every link followed. The file need not exist. */
  resolve(path: string, from?: string): string;
  /** Relative where it is inside the working folder. */
  show(path: string): string;
  /** The workspace and the temp folder: what `workspace-write` may write without asking. */
  writableRoots(): string[];
  isWritable(path: string): boolean;
  /** What a protected path is, in a phrase. */
  protection(path: string, action: "read" | "write"): string | undefined;
  /** A rule's glob: absolute, under `~`, relative to the workspace, or a bare name at any depth. A folder covers its files. */
  matches(pattern: string, path: string): boolean;
  /** The globs of the rules that deny `read_file`, or make it ask. */
  closedPatterns(): string[];
  /** The globs of the rules that deny writing. */
  frozenPatterns(): string[];
  /** Whether a tool that reads many files must pass over this one. */
  isClosed(path: string): boolean;
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** A path as a glob that matches only itself. */
export function quoteGlob(path: string): string {
  return path.replace(/[^\w/.-]/g, "\\$&");
}

/** Follows links as the system would on a write, a dangling one too. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) === "ELOOP" || dirname(path) === path) return path;
  }
  if (path.split("/").length > MAX_FOLDERS) throw new ToolError(`A path may be ${MAX_FOLDERS} folders deep. Check it.`);
  const entry = join(realPath(dirname(path)), basename(path));
  try {
    return realPath(resolve(dirname(entry), readlinkSync(entry)));
  } catch {
    return entry;
  }
}

/** What a path leads to. A link that loops, or runs through a file, leads nowhere. */
export function targetOf(path: string): Stats | undefined {
  return existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
}

export function createPaths(settings: Settings, sharedRules: (kind: SubjectKind) => Rule[] = () => []): Paths {
  const patternsOf = (rules: Rule[]): string[] => rules.flatMap(({ pattern }) => pattern ?? []);
  const closedPatterns = (): string[] => patternsOf(sharedRules("read"));
  const { cwd, workspace, userHome, env } = settings;
  const expand = (path: string): string => expandTilde(path, userHome);
  const inHome = (names: string[]): string[] => names.map((name) => realPath(join(userHome, name)));
  const writableRoots = lazy(() => [...new Set([...workspace, realPath("/tmp"), realPath(tempFolderOf(env))])]);
  const guarded = lazy(() => ({
    state: realPath(settings.home),
    keys: inHome(CREDENTIALS),
    startUp: inHome(START_UP),
  }));
  const matchers = new Map<string, (path: string) => boolean>();

  function protection(path: string, action: "read" | "write"): string | undefined {
    const { state, keys, startUp } = guarded();
    const isUnder = (folders: string[]): boolean =>
      folders.some((folder) => isWithin(folder.toLowerCase(), path.toLowerCase()));
    const isPublicKey = basename(dirname(path)) === ".ssh" && PUBLIC_SSH_FILE.test(basename(path));
    const isPublicState = isUnder(PUBLIC_STATE.map((name) => join(state, name)));
    // A subagent's worktree lies inside the state folder, and is its workspace.
    const worktrees = workspace.filter((root) => root !== state && isWithin(state, root));
    const isState = isUnder([state]) && !worktrees.some((root) => isWithin(root, path));
    if (isUnder(keys) && !(action === "read" && isPublicKey)) return "keys or logins";
    if (isState && !(action === "read" && isPublicState)) return "Handloom's own settings and state";
    if (action === "read") return undefined;
    if (isUnder(startUp)) return "start-up files";
    if (GIT_HOOKS.test(path)) return "git's hooks";
    return PROJECT_SETTINGS.test(path) ? "the project's settings" : undefined;
  }

  function compile(pattern: string): (path: string) => boolean {
    const glob = expand(pattern).replace(/(?<=.)\/+$/, "");
    const isAnywhere = glob.startsWith("**") || !glob.includes("/");
    const { base, glob: rest } = picomatch.scan(glob, { unescape: true });
    const rooted = workspace.map((root) => join(quoteGlob(realPath(resolve(root, base))), rest));
    const globs = isAnywhere ? [`**/${glob}`] : rooted;
    // A bare name is not matched against the folders above the workspace, or it could cover all of it.
    const isMatch = picomatch([...globs, ...globs.map((each) => `${each}/**`)], { dot: true });
    return (path) => {
      const root = glob.includes("/") ? undefined : workspace.find((folder) => isWithin(folder, path));
      return isMatch(root ? `/${relative(root, path)}` : path);
    };
  }

  function matches(pattern: string, path: string): boolean {
    const matcher = matchers.get(pattern) ?? compile(pattern);
    matchers.set(pattern, matcher);
    return matcher(path);
  }

  return {
    resolve: (path, from = cwd) => realPath(resolve(from, expand(path))),
    show: (path) => (isWithin(cwd, path) ? relative(cwd, path) || "." : path),
    writableRoots,
    isWritable: (path) => writableRoots().some((root) => isWithin(root, path)),
    protection,
    matches,
    closedPatterns,
    frozenPatterns: () => patternsOf(sharedRules("write").filter(({ verdict }) => verdict === "deny")),
    isClosed: (path) => !!protection(path, "read") || closedPatterns().some((pattern) => matches(pattern, path)),
  };
}

export function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...ancestorsOf(dirname(folder)), folder];
}
