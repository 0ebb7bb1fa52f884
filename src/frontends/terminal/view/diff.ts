import { type FileDiff, plural } from "../../../core/index.js";
import { bold, clean, clip, dim, green, hang, oneLine, type Paint, red } from "../text.js";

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

/** Numbered lines in red and green, at most `limit` of them. */
export function diffRows({ diff }: FileDiff, width: number, limit = Infinity): string[] {
  const lines = diff.split("\n").filter(Boolean);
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
    numbered.push([String(sign === "-" ? before : after), `${sign} ${clean(line.slice(1))}`]);
    if (sign !== "+") before++;
    if (sign !== "-") after++;
  }
  const shown = numbered.slice(0, limit);
  const digits = Math.max(...shown.map(([number]) => number.length));
  const rows = shown.map(([number, text]) => clip(`${dim(number.padStart(digits))} ${paintOf(text)(text)}`, width));
  const hidden = numbered.length - shown.length + cut;
  return hidden > 0 ? [...rows, dim(`… ${plural(hidden, "more line")}`)] : rows;
}

/** A command or a diff that awaits approval. It is wrapped, never clipped. */
export function previewRows(preview: string, width: number): string[] {
  const lines = preview.split("\n");
  const isDiff = HUNK.test(lines[1] ?? "");
  const edge = dim("  │ ");
  return lines.flatMap((line) => hang(edge, isDiff ? paintOf(line)(line) : line, width, edge));
}
