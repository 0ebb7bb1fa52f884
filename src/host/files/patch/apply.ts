import { isAbsolute, join, normalize } from "node:path";
import { ToolError } from "../../../core/index.js";
import type { Edit } from "../edit.js";
import { explainMiss } from "../miss.js";
import { type Hunk, parsePatch } from "./parse.js";

type Same = (a: string, b: string) => boolean;

/** From strict to lenient. Context is copied from the file, so a lenient match changes nothing by itself. */
const COMPARISONS: Same[] = [(a, b) => a === b, (a, b) => a.trimEnd() === b.trimEnd()];
/** A long hunk over lines that are all alike nearly fits at every line. */
const MAX_COMPARED = 50_000_000;

function applyHunks(name: string, text: string, hunks: Hunk[]): string {
  let isTerminated = text === "" || text.endsWith("\n");
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  const pieces: string[][] = [];
  let cursor = 0;
  for (const [index, hunk] of hunks.entries()) {
    const body = withoutStrayBlanks(hunk.lines);
    const old = body.filter((line) => line[0] !== "+").map((line) => line.slice(1));
    const start = locate(lines, old, hunk, cursor, `Hunk ${index + 1} for ${name}`);
    pieces.push(lines.slice(cursor, start));
    cursor = start;
    for (const line of body) {
      if (line[0] !== "-") pieces.push(line[0] === "+" ? [line.slice(1)] : lines.slice(cursor, cursor + 1));
      if (line[0] !== "+") cursor++;
    }
    if (hunk.unterminated.has("+") || hunk.unterminated.has(" ")) isTerminated = false;
    else if (hunk.unterminated.has("-")) isTerminated = true;
  }
  const result = [...pieces.flat(), ...lines.slice(cursor)];
  return result.join("\n") + (isTerminated && result.length > 0 ? "\n" : "");
}

/** Empty lines after a hunk's last change may only part it from the next hunk. */
function withoutStrayBlanks(lines: string[]): string[] {
  return lines.slice(0, lines.findLastIndex((line) => line !== " ") + 1);
}

function locate(lines: string[], old: string[], { hint, after, atEnd }: Hunk, cursor: number, label: string): number {
  const anchor = after ? lines.findIndex((line, index) => index >= cursor && line.trim().startsWith(after)) : -1;
  const from = Math.max(anchor, cursor);
  if (old.length === 0 && after && anchor < 0)
    throw new ToolError(`${label} follows "${after}", which is not there. Give it lines of context.`);
  if (old.length === 0)
    return Math.max(anchor >= 0 ? anchor + 1 : Math.min(hint ?? lines.length, lines.length), cursor);

  let compared = 0;
  for (const same of COMPARISONS) {
    const starts: number[] = [];
    for (let start = from; start + old.length <= lines.length; start++) {
      const misfit = old.findIndex((line, offset) => !same(lines[start + offset] ?? "", line));
      if (misfit < 0) starts.push(start);
      compared += misfit < 0 ? old.length : misfit;
      if (compared > MAX_COMPARED)
        throw new ToolError(`${label} was not placed after ${MAX_COMPARED} comparisons of lines. Send a shorter hunk.`);
    }
    if (hint !== undefined) starts.sort((a, b) => Math.abs(a + 1 - hint) - Math.abs(b + 1 - hint));
    const chosen = atEnd ? starts.at(-1) : starts[0];
    if (chosen === undefined) continue;
    if (starts.length === 1 || atEnd || hint !== undefined || anchor >= 0) return chosen;
    throw new ToolError(`${label} fits in ${starts.length} places. Give it more lines of context.`);
  }
  throw new ToolError(`${label} does not fit, so nothing was changed. ${explainMiss(lines, old)}`);
}

/** Hunks for one file go to `filePath` if that is given, whatever their header says, since they must fit it. */
export function editsFromPatch(patch: string, filePath?: string): Edit[] {
  const files = parsePatch(patch);
  return files.map(({ path: named, action, moveTo, hunks }) => {
    const path = (files.length === 1 && filePath) || named;
    if (!path) throw new ToolError("The patch names no file. Give file_path.");
    if (named && (action !== "update" || moveTo) && !isSameFile(path, named))
      throw new ToolError(`The patch names ${named}, but file_path is ${path}. Leave file_path out.`);
    function change(text: string | undefined): string | undefined {
      if (text === undefined && action !== "add")
        throw new ToolError(`${path} does not exist. Use write_file to create it.`);
      return action === "delete" ? undefined : applyHunks(path ?? "", action === "add" ? "" : (text ?? ""), hunks);
    }
    return { path, moveTo, change };
  });
}

/** Either may be absolute where the other is not. */
function isSameFile(one: string, other: string): boolean {
  const isEndOf = (whole: string, end: string): boolean => isAbsolute(whole) && whole.endsWith(join("/", end));
  return normalize(one) === normalize(other) || isEndOf(one, other) || isEndOf(other, one);
}
