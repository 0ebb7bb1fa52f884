import { existsSync, statfsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { nameSome } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { type Change, groupBy, statsAt } from "./state.js";

export interface UndoLimits {
  /** What is copied of one workspace. */
  treeBytes: number;
  treeEntries: number;
  /** From here on a file leaves room for smaller ones, and is not copied each round if it is written all the time. */
  largeBytes: number;
  /** For all workspaces together. */
  archiveBytes: number;
  archiveDays: number;
}

export interface UndoScope {
  settings: Settings;
  /** The working folder, under which turns are filed. */
  workspace: string;
  limits: UndoLimits;
  isPrivate(path: string): boolean;
  show(path: string): string;
  /** The path of git, if it is installed. */
  git(): string | undefined;
}

export function limitsOf({ undo }: Settings): UndoLimits {
  const treeBytes = undo.max_copy_mb * 1e6;
  return { treeBytes, treeEntries: 500_000, largeBytes: 1e6, archiveBytes: treeBytes * 2.5, archiveDays: 30 };
}

/** Whether a large copy would leave at least as much of the disk free. */
export function hasRoom(home: string, bytes: number): boolean {
  const { bavail, bsize, blocks } = statfsSync(home);
  return blocks === 0 || bytes < (bavail * bsize) / 2;
}

/** Whether a file that is named, or is about to be overwritten, is copied. The workspace's other files do not count. */
export function fitsAlone({ limits, settings }: UndoScope, bytes: number): boolean {
  return bytes < limits.largeBytes || (bytes <= limits.treeBytes && hasRoom(settings.home, bytes));
}

const MADE_BY_TOOLS = new Set(
  `node_modules bower_components .next .nuxt .svelte-kit .angular .turbo .parcel-cache __pycache__ .tox .nox
   .dart_tool .stack-work dist-newstyle .zig-cache`.split(/\s+/),
);
const GRADLE = ["build.gradle", "build.gradle.kts"];
/** Names that mean a tool's output only beside its project file. */
const MADE_BESIDE = new Map([
  ["target", ["Cargo.toml", "pom.xml", "build.sbt"]],
  ["build", GRADLE],
  [".gradle", GRADLE],
  ["_build", ["mix.exs", "dune-project"]],
  [".build", ["Package.swift"]],
]);
const VENV_NAME = /^(bin|lib|lib64|include|share|etc|man|pyvenv\.cfg|\.gitignore|\.lock)$/;

/** Whether a folder holds dependencies or a build. A doubtful one is copied, which costs only time. */
export function isRegenerable(folder: string, list: () => string[]): boolean {
  const name = basename(folder);
  if (MADE_BY_TOOLS.has(name)) return true;
  if (MADE_BESIDE.get(name)?.some((project) => existsSync(join(dirname(folder), project)))) return true;
  const names = list();
  if (names.includes(".git")) return false;
  // An environment, or a build, can be made right among the sources.
  if (names.includes("pyvenv.cfg") && names.every((each) => VENV_NAME.test(each))) return true;
  if (names.includes("CMakeCache.txt") && !names.includes("CMakeLists.txt")) return true;
  return names.includes("CACHEDIR.TAG") || names.includes("conda-meta");
}

/** File times can be this far behind the clock. */
export const CLOCK_TICK_MS = 20;
const MAX_NAMED = 5;

/**
 * Marks the files that were moved in from a place that no checkpoint covers, as in `mv /tmp/notes .`.
 * They look newly made, but undo could not put them back where they were.
 */
export function markMovedIn(changes: Change[], since: number): Change[] {
  const saved = new Set(changes.map(({ before }) => (before.kind === "file" ? before.ino : undefined)));
  return changes.map((change) => {
    const { path, before, after, repository } = change;
    if (before.kind !== "absent" || !("ino" in after) || saved.has(after.ino) || repository) return change;
    const stats = statsAt(path);
    const isOlder = stats?.nlink === 1 && stats.birthtimeMs > 0 && stats.birthtimeMs < since - CLOCK_TICK_MS;
    const why = "moved here from a place that has no copy";
    return isOlder ? { path, before: { ...after, kind: "unsaved", why }, after } : change;
  });
}

/** A phrase for each reason why some of these changes cannot be taken back. */
export function describeUnsaved(changes: Change[], show: (path: string) => string): string[] {
  const byReason = groupBy(changes, ({ before }) => (before.kind === "unsaved" ? before.why : undefined));
  const namesOf = (some: Change[]): string[] => some.map(({ path }) => show(path));
  return [...byReason].map(([why, some]) => `${nameSome(namesOf(some), MAX_NAMED)} (${why})`);
}
