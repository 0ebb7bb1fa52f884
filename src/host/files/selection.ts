// What a search's glob selects, and how much of a walk that saves.
import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { compileGlob, refuseLongGlob } from "./glob.js";
import { isWithin, quoteGlob, targetOf } from "./paths.js";

export interface GlobSelection {
  /** Takes a file's spellings: from the searched folder, and as it is shown. */
  has(...names: string[]): boolean;
  /** The one folder below which all matches lie. */
  start: string;
  /** Globs that cover every match's own name, in ripgrep's syntax too. Empty if it could have any. */
  names: string[];
}

const PLAIN_NAME = /^(?!\*+$)(?!.*\*\*)(?:[\w.*-]|\{[\w.-]+(?:,[\w.-]+)+\})+$/;
/** A comma between globs, but not one within `{a,b}`. */
const COMMA = /\s*,\s*(?![^{]*\})/;

/** `list` is one glob, or several between commas. One that starts with `!` excludes, and a folder stands for its files. */
export function select(list: string, root: string, cwd: string): GlobSelection {
  refuseLongGlob(list);
  const foldersAt = (base: string): string[] =>
    [...new Set([resolve(root, base), resolve(cwd, base)])].filter((path) => targetOf(path)?.isDirectory());
  const given = list.split(COMMA).filter(Boolean);
  const expanded = (glob: string): string[] =>
    glob.endsWith("/") || foldersAt(glob).length > 0
      ? [join(glob.includes("*") ? glob : quoteGlob(glob), "**")]
      : [glob];
  const isExclusion = (glob: string): boolean => /^![^(]/.test(glob);
  const wanted = given.filter((glob) => !isExclusion(glob)).flatMap(expanded);
  const excluded = given.filter(isExclusion).flatMap((glob) => [glob.slice(1), ...expanded(glob.slice(1))]);
  // A name may hold a comma.
  const [isWanted, isExcluded] = [matcherOf(given.length > 1 ? [...wanted, list] : wanted), matcherOf(excluded)];

  const { base = "" } =
    wanted.length === 1 && wanted[0]?.includes("/") ? picomatch.scan(wanted[0], { unescape: true }) : {};
  const [start = root, ...others] = foldersAt(base === wanted[0] ? dirname(base) : base);
  const names = wanted.map((glob) => glob.slice(glob.lastIndexOf("/") + 1));
  const isSplitSafely = given.length === 1 || /^[*!]|\//.test(given.at(-1) ?? "");
  return {
    has: (...spellings) => (wanted.length === 0 || spellings.some(isWanted)) && !spellings.some(isExcluded),
    start: others.length === 0 && isWithin(root, start) ? start : root,
    names: isSplitSafely && names.every((name) => PLAIN_NAME.test(name)) ? names : [],
  };
}

function matcherOf(globs: string[]): (name: string) => boolean {
  const matchers = globs
    .filter((glob) => !/^![^(]/.test(glob))
    .map((glob) => compileGlob(glob, { dot: true, basename: !glob.includes("/") }));
  return (name) => matchers.some((isMatch) => isMatch(name));
}
