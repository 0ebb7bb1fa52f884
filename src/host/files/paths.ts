import { existsSync, lstatSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { attempt, codeOf, lazy, quoteRegex, type Rule, type SubjectKind, ToolError } from "../../core/index.js";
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
  /** Whether `read_file` could show it unasked. What shows a file in its stead must ask this. */
  mayRead(path: string): boolean;
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Whether a path is one of these or lies below one, in any letter case. A search asks that of every file. */
function underAny(folders: string[]): (path: string) => boolean {
  const quoted = folders.map((folder) => quoteRegex(folder.toLowerCase().replace(/\/$/, "")));
  const pattern = new RegExp(`^(?:${quoted.join("|")})(?:/|$)`);
  return (path) => pattern.test(path.toLowerCase());
}

/** A path as a glob that matches only itself. */
export function quoteGlob(path: string): string {
  return path.replace(/[^\w/.-]/g, "\\$&");
}

/** Follows links as the system would on a write, a dangling one too. */
export function realPath(path: string): string {
  // Many paths are missing, and an error costs more than a look.
  const look = (at: string): Stats | undefined => lstatSync(at, { throwIfNoEntry: false });
  try {
    if (look(path) || dirname(path) === path) return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) === "ELOOP" || dirname(path) === path) return path;
  }
  if (path.split("/").length > MAX_FOLDERS) throw new ToolError(`A path may be ${MAX_FOLDERS} folders deep. Check it.`);
  const entry = join(realPath(dirname(path)), basename(path));
  return attempt(() => look(entry) && realPath(resolve(dirname(entry), readlinkSync(entry)))) ?? entry;
}

/** What a path leads to. A link that loops, or runs through a file, leads nowhere. */
export function targetOf(path: string): Stats | undefined {
  return existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
}

export function createPaths(
  settings: Settings,
  sharedRules: (kind: SubjectKind) => Rule[] = () => [],
  closesReading = (): boolean => false,
): Paths {
  const patternsOf = (rules: Rule[]): string[] => rules.flatMap(({ pattern }) => pattern ?? []);
  const closedPatterns = (): string[] => patternsOf(sharedRules("read"));
  const { cwd, workspace, userHome, env } = settings;
  const expand = (path: string): string => expandTilde(path, userHome);
  const inHome = (names: string[]): string[] => names.map((name) => realPath(join(userHome, name)));
  const writableRoots = lazy(() => [...new Set([...workspace, realPath("/tmp"), realPath(tempFolderOf(env))])]);
  const guarded = lazy(() => {
    const state = realPath(settings.home);
    return {
      isState: underAny([state]),
      isPublicState: underAny(PUBLIC_STATE.map((name) => join(state, name))),
      isKey: underAny(inHome(CREDENTIALS)),
      isStartUp: underAny(inHome(START_UP)),
      // A subagent's worktree lies inside the state folder, and is its workspace.
      worktrees: workspace.filter((root) => root !== state && isWithin(state, root)),
    };
  });
  const matchers = new Map<string, (path: string) => boolean>();

  function protection(path: string, action: "read" | "write"): string | undefined {
    const { isState, isPublicState, isKey, isStartUp, worktrees } = guarded();
    const isPublicKey = (): boolean => basename(dirname(path)) === ".ssh" && PUBLIC_SSH_FILE.test(basename(path));
    if (isKey(path) && !(action === "read" && isPublicKey())) return "keys or logins";
    if (isState(path) && !worktrees.some((root) => isWithin(root, path)) && !(action === "read" && isPublicState(path)))
      return "Handloom's own settings and state";
    if (action === "read") return undefined;
    if (isStartUp(path)) return "start-up files";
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

  const isClosed = (path: string): boolean =>
    !!protection(path, "read") || sharedRules("read").some(({ pattern }) => pattern && matches(pattern, path));

  return {
    resolve: (path, from = cwd) => realPath(resolve(from, expand(path))),
    show(path) {
      if (!isWithin(cwd, path)) return path;
      // `relative` is slow, and only a path with `.`, `..` or a spare slash needs it.
      const isPlain = cwd !== "/" && !/\/\.{0,2}(\/|$)/.test(path);
      return (isPlain ? path.slice(cwd.length + 1) : relative(cwd, path)) || ".";
    },
    writableRoots,
    isWritable: (path) => writableRoots().some((root) => isWithin(root, path)),
    protection,
    matches,
    closedPatterns,
    frozenPatterns: () => patternsOf(sharedRules("write").filter(({ verdict }) => verdict === "deny")),
    isClosed,
    mayRead: (path) => !isClosed(path) && !closesReading(),
  };
}

export function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...ancestorsOf(dirname(folder)), folder];
}
