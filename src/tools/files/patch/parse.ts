import { ToolError } from "../../../core/errors.js";

export interface Hunk {
  /** Each starts with a space, a minus or a plus. */
  lines: string[];
  /** Where the header says that the old lines start, from 1. It only breaks ties. */
  hint?: number;
  /** A line that comes before the hunk, as in `@@ def total():`. */
  after?: string;
  atEnd?: boolean;
  /** The sides that "\ No newline at end of file" marks. */
  unterminated: Set<string>;
}

export interface FilePatch {
  path?: string;
  action: "add" | "update" | "delete";
  moveTo?: string;
  hunks: Hunk[];
}

/** Reads unified diffs and the `*** Begin Patch` form. Line counts are ignored, since models get them wrong. */
export function parsePatch(patch: string): FilePatch[] {
  const lines = patch
    .replace(/^\s*```.*\n([\s\S]*)\n```\s*$/, "$1")
    .replace(/(\r?\n)+$/, "")
    .split(/\r?\n/);
  const files: FilePatch[] = [];
  let hunk: Hunk | undefined;
  let inPreamble = true;

  function startFile(fields: Partial<FilePatch>): FilePatch {
    const file: FilePatch = { action: "update", hunks: [], ...fields };
    files.push(file);
    [hunk, inPreamble] = [undefined, false];
    return file;
  }
  function startHunk(fields: Partial<Hunk> = {}): Hunk {
    const fresh: Hunk = { lines: [], unterminated: new Set(), ...fields };
    (files.at(-1) ?? startFile({})).hunks.push(fresh);
    inPreamble = false;
    return fresh;
  }

  for (let index = 0; index < lines.length; index++) {
    const [line = "", next = "", third = ""] = lines.slice(index, index + 3);
    const [, verb, target] = /^\*\*\* (Add File|Update File|Delete File|Move to): *(.+?) *$/.exec(line) ?? [];
    if (verb === "Move to") Object.assign(files.at(-1) ?? {}, { moveTo: target });
    else if (verb) startFile({ path: target, action: verb.split(" ")[0]?.toLowerCase() as FilePatch["action"] });
    else if (line === "*** End of File") Object.assign(hunk ?? {}, { atEnd: true });
    else if (/^(\*\*\* (Begin|End) Patch|diff )/.test(line)) inPreamble = true;
    else if (line.startsWith("--- ") && next.startsWith("+++ ") && (!hunk || third.startsWith("@@"))) {
      startFile(fromHeaders(line, next));
      index++;
    } else if (line.startsWith("@@")) hunk = startHunk(fromHunkHeader(line));
    else if (inPreamble && (files.length > 0 || !/^[-+ ]/.test(line))) continue;
    else if (line.startsWith("\\")) hunk?.unterminated.add(hunk.lines.at(-1)?.[0] ?? "");
    else {
      hunk ??= startHunk();
      // Models drop the space before a line of context, most often before an empty one.
      hunk.lines.push(/^[-+ ]/.test(line) ? line : ` ${line}`);
    }
  }

  const changes = (file: FilePatch): boolean => file.hunks.some((each) => each.lines.some((line) => line[0] !== " "));
  if (files.some((file) => changes(file) || file.action !== "update" || file.moveTo)) return files;
  throw new ToolError('The patch changes nothing. Start removed lines with "-" and added ones with "+".');
}

function fromHeaders(from: string, to: string): Partial<FilePatch> {
  const [old, fresh] = [from, to].map((header) => header.slice(4).split("\t")[0]?.trim() ?? "");
  if (fresh === "/dev/null") return { action: "delete", path: old?.replace(/^a\//, "") };
  const hasPrefixes = old === "/dev/null" || old?.startsWith("a/");
  return { action: old === "/dev/null" ? "add" : "update", path: hasPrefixes ? fresh?.replace(/^b\//, "") : fresh };
}

function fromHunkHeader(line: string): Partial<Hunk> {
  const [, start] = /^@@ -(\d+)/.exec(line) ?? [];
  return start ? { hint: Number(start) } : { after: line.replace(/^@@|@@$/g, "").trim() || undefined };
}
