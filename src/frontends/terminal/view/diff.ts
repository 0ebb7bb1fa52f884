import { type FileDiff, plural } from "../../../core/index.js";
import { MAX_WHOLE_LINES } from "../../../host/files/diff.js";
import type { TurnDiffs, WholeDiff } from "../../../host/undo/diffs.js";
import { bold, dim, green, hang, oneLine, type Paint, red, spelledOut, yellow } from "../text.js";
import type { Page } from "../types.js";

const NUMBER_COLUMNS = 4;
const HUNK = /^@@ -(\d+),\d+ \+(\d+),\d+ @@$/;

function paintOf(line: string): Paint {
  if (line.startsWith("+")) return green;
  return line.startsWith("-") ? red : dim;
}

export function diffTotals({ added, removed }: FileDiff): string {
  return `${green(`+${added}`)} ${red(`-${removed}`)}`;
}

export function diffTitle(diff: FileDiff): string {
  return `${bold(oneLine(diff.path))} ${diffTotals(diff)}`;
}

/** Numbered lines in red and green, at most `limit` of them. A number takes at `least` so many columns. */
export function diffRows({ diff }: FileDiff, limit = Infinity, least = 0): string[] {
  // Dropping a control character could hide a part of the change.
  const lines = spelledOut(diff.replace(/\r(?=\n|$)/g, ""))
    .split("\n")
    .filter(Boolean);
  // A long diff arrives already cut, with a last line that says by how much.
  const cut = Number(/^… (\d+)/.exec(lines.at(-1) ?? "")?.[1] ?? 0);
  const numbered: [number: string, text: string][] = [];
  let [before, after] = [0, 0];
  for (const line of cut ? lines.slice(0, -1) : lines) {
    const hunk = HUNK.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (numbered.length > 0) numbered.push(["⋮", ""]);
      continue;
    }
    const sign = line.charAt(0);
    numbered.push([String(sign === "-" ? before : after), `${sign} ${line.slice(1)}`]);
    if (sign !== "+") before++;
    if (sign !== "-") after++;
  }
  const shown = numbered.slice(0, limit);
  const digits = shown.reduce((most, [number]) => Math.max(most, number.length), least);
  const rows = shown.map(([number, text]) => `${dim(number.padStart(digits))} ${paintOf(text)(text)}`);
  const hidden = numbered.length - shown.length + cut;
  const why = lines.length > MAX_WHOLE_LINES ? `a diff shows ${MAX_WHOLE_LINES}` : "Ctrl+O";
  return hidden > 0 ? [...rows, dim(`… ${plural(hidden, "more line")} · ${why}`)] : rows;
}

/** Whole diffs for the pager, after a list of the files where they are long. */
export function diffPage({ files, gaps }: TurnDiffs): Awaited<ReturnType<Page["load"]>> {
  const titleOf = (file: WholeDiff): string => {
    const notes = [...(file.status === "modified" ? [] : [file.status]), ...file.notes];
    return `${file.diff ? diffTitle(file) : bold(oneLine(file.path))}${notes.length > 0 ? dim(` (${notes.join(", ")})`) : ""}`;
  };
  const isLong = files.reduce((sum, { added, removed }) => sum + added + removed + 6, 0) > 40;
  const lines = [
    ...gaps.map((gap) => yellow(`Not shown: ${oneLine(gap)}`)),
    ...(isLong && files.length > 1 ? files.map(titleOf) : []),
  ];
  const marks: number[] = [];
  for (const file of files) {
    if (lines.length > 0) lines.push("");
    marks.push(lines.push(titleOf(file)) - 1);
    const isFull = file.diff && lines.length > MAX_WHOLE_LINES;
    if (isFull) lines.push(dim(`The page has ${MAX_WHOLE_LINES} lines already. /diff PATH shows this file.`));
    else for (const row of diffRows(file, Infinity, NUMBER_COLUMNS)) lines.push(row);
  }
  return { lines, marks, indent: NUMBER_COLUMNS + 3 };
}

/** A command or a diff that awaits approval. It is wrapped, never clipped. */
export function previewRows(preview: string, width: number): string[] {
  const lines = preview.split("\n");
  const isDiff = HUNK.test(lines[1] ?? "");
  const edge = dim("  │ ");
  return lines.flatMap((line) => hang(edge, isDiff ? paintOf(line)(line) : line, width, edge));
}
