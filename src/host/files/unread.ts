// The rule that a file is read before it is edited, made cheap: searches, refusals and hooks' diffs count as reads.

import { structuredPatch } from "diff";
import { type Call, clipLine, type FileDiff, plural, ToolError } from "../../core/index.js";
import type { Secrets } from "../secrets/secrets.js";
import { changedPart } from "./changed-part.js";
import { diffOf } from "./diff.js";
import type { Edit } from "./edit.js";
import type { FoundLines } from "./found-lines.js";
import { joinRanges, type Ledger, type LineRange } from "./ledger.js";
import { isBinary } from "./lines.js";
import { seenAfter } from "./omissions.js";
import type { Paths } from "./paths.js";
import { readWhole } from "./regular.js";
import { parseTextFile } from "./text-file.js";

const CONTEXT = 4;
const MAX_SHOWN_BYTES = 6000;

export interface ReadParts {
  paths: Paths;
  secrets: Secrets;
  ledger: Ledger;
  found: FoundLines;
  /** By path, the encoding that its last read named. */
  encodings: Map<string, string>;
}

type Touched = { first: number; last: number; isInsertion: boolean }[];

/** For a file that was not read as it now is: the lines that searches showed, if the edit stays inside them. Else the refusal is the read. */
export async function seenInSearch(
  edit: Edit,
  bytes: Buffer,
  state: "unread" | "changed",
  call: Call,
  { paths, secrets, ledger, found, encodings }: ReadParts,
): Promise<LineRange[]> {
  const { path: name, change, span, moveTo } = edit;
  const [path, { session }] = [paths.resolve(name), call.turn];
  const why = state === "unread" ? `${name} exists and you have not read it` : `${name} has changed since you read it`;
  const readFirst = new ToolError(`${why}. Call read_file first.`);
  if (paths.isClosed(path) || (await isBinary({ path, size: bytes.length, start: bytes }))) throw readFirst;
  const { text } = await parseTextFile(bytes, name, encodings.get(path));
  const lines = text.split("\n");
  const after = attempt(() => change(text));
  if (after instanceof ToolError) {
    if (!paths.mayRead(path)) throw readFirst;
    // A miss shows the nearest lines, and an edit of those matches exactly.
    ledger.noteRead(session, path, bytes, "");
    throw new ToolError(`${why}. ${after.message}`);
  }
  const touched = touchedLines(text, span === "whole" || moveTo ? "" : (after ?? ""));
  const seen = found.among(session, paths.show(path), lines);
  if (span !== "whole" && after !== undefined && seen.length > 0 && isInside(touched, seen)) return seen;
  if (!paths.mayRead(path)) throw readFirst;
  const page = pageAround(lines, touched, (line) => clipLine(line, secrets.redact));
  ledger.noteRead(session, path, bytes, call.reader === "script" ? "" : page);
  throw new ToolError(
    `${why}, so nothing was written. These lines now count as read; send the change again if it still fits:\n${page}`,
  );
}

export async function follow(
  names: string[],
  { turn: { session } }: Call,
  work: () => Promise<void>,
  { paths, ledger, encodings }: ReadParts,
): Promise<FileDiff[]> {
  const bytesOf = (path: string): Buffer | undefined => {
    const bytes = attempt(() => readWhole(path, path));
    return bytes instanceof ToolError ? undefined : bytes;
  };
  const open = names.map((name) => paths.resolve(name)).filter(paths.mayRead);
  const written = new Map(open.map((path) => [path, bytesOf(path)]));
  await work();
  const diffs: FileDiff[] = [];
  for (const [path, before] of written) {
    const after = bytesOf(path);
    if (!before || !after || before.equals(after)) continue;
    const textOf = async (bytes: Buffer): Promise<string> =>
      (await parseTextFile(bytes, path, encodings.get(path))).text;
    const [from, to] = [await textOf(before), await textOf(after)];
    const seen = await ledger.check(session, path, before);
    if (typeof seen !== "string") await ledger.noteWritten(session, path, after, seenAfter(from, to, seen));
    diffs.push(diffOf(paths.show(path), from, to));
  }
  return diffs;
}

function attempt<T>(work: () => T): T | ToolError {
  try {
    return work();
  } catch (error) {
    if (error instanceof ToolError) return error;
    throw error;
  }
}

/** The old lines that a change replaces. For lines that it only adds, the two that they go between. */
function touchedLines(from: string, to: string): Touched {
  const { before, after, skipped } = changedPart(from, to);
  const hunks = structuredPatch("", "", before, after, "", "", { context: 0, timeout: 500 })?.hunks;
  return (hunks ?? [{ oldStart: 1, oldLines: before.split("\n").length }]).map(({ oldStart, oldLines }) =>
    oldLines === 0
      ? { first: skipped + oldStart - 1, last: skipped + oldStart, isInsertion: true }
      : { first: skipped + oldStart, last: skipped + oldStart + oldLines - 1, isInsertion: false },
  );
}

function isInside(touched: Touched, seen: LineRange[]): boolean {
  return touched.every(({ first, last, isInsertion }) =>
    seen.some(([from, to]) => (isInsertion ? from <= last && to >= first : from <= first && to >= last)),
  );
}

/** The numbered lines around those places, as far as they fit. */
function pageAround(lines: string[], touched: Touched, view: (line: string) => string): string {
  const count = lines.at(-1) === "" ? lines.length - 1 : lines.length;
  const ranges = joinRanges(
    touched.map(({ first, last }) => [Math.max(first - CONTEXT, 1), Math.min(last + CONTEXT, count)]),
  );
  const page: string[] = [];
  let room = MAX_SHOWN_BYTES;
  for (const [first, last] of ranges) {
    for (let number = first; number <= last; number++) {
      const shown = `${number}| ${view(lines[number - 1] ?? "")}`;
      room -= Buffer.byteLength(shown) + 1;
      if (room < 0)
        return [...page, `[The file has ${plural(count, "line")}. Go on with offset=${number}.]`].join("\n");
      page.push(shown);
    }
  }
  return page.join("\n");
}
