import { ToolError } from "../../../core/index.js";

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
  /** The file that a `diff` line has opened. Git says there what has no hunk: a rename, or an empty file. */
  let announced: FilePatch | undefined;

  function startFile(fields: Partial<FilePatch>): FilePatch {
    const file: FilePatch = { action: "update", hunks: [], ...fields };
    files.push(file);
    [hunk, announced, inPreamble] = [undefined, undefined, false];
    return file;
  }
  function startHunk(fields: Partial<Hunk> = {}): Hunk {
    const fresh: Hunk = { lines: [], unterminated: new Set(), ...fields };
    (files.at(-1) ?? startFile({})).hunks.push(fresh);
    [announced, inPreamble] = [undefined, false];
    return fresh;
  }

  for (let index = 0; index < lines.length; index++) {
    const [line = "", next = "", third = ""] = lines.slice(index, index + 3);
    const [, verb, target] = /^\*\*\* (Add File|Update File|Delete File|Move to): *(.+?) *$/.exec(line) ?? [];
    if (verb === "Move to") Object.assign(files.at(-1) ?? {}, { moveTo: target });
    else if (verb) startFile({ path: target, action: verb.split(" ")[0]?.toLowerCase() as FilePatch["action"] });
    else if (line === "*** End of File") Object.assign(hunk ?? {}, { atEnd: true });
    else if (/^\*\*\* (Begin|End) Patch/.test(line)) inPreamble = true;
    else if (/^diff (-|a\/)/.test(line)) {
      const name = /^diff --git ("a\/(?:[^"\\]|\\.)+"|a\/.+) "?b\//.exec(line)?.[1];
      announced = startFile({ path: name && unquote(name).slice(2) });
      inPreamble = true;
    } else if (line.startsWith("--- ") && next.startsWith("+++ ") && (!hunk || third.startsWith("@@"))) {
      if (!announced?.moveTo) Object.assign(announced ?? startFile({}), fromHeaders(line, next));
      [announced, inPreamble] = [undefined, false];
      index++;
    } else if (line.startsWith("@@")) hunk = startHunk(fromHunkHeader(line));
    else if (announced) Object.assign(announced, fromGitHeader(line));
    else if (inPreamble && (files.length > 0 || !/^[-+ ]/.test(line))) continue;
    else if (line.startsWith("\\")) hunk?.unterminated.add(hunk.lines.at(-1)?.[0] ?? "");
    else {
      hunk ??= startHunk();
      // Models drop the space before a line of context, most often before an empty one.
      hunk.lines.push(/^[-+ ]/.test(line) ? line : ` ${line}`);
    }
  }

  const changes = (file: FilePatch): boolean => file.hunks.some((each) => each.lines.some((line) => line[0] !== " "));
  const changing = files.filter((file) => changes(file) || file.action !== "update" || file.moveTo);
  if (changing.length > 0) return changing;
  throw new ToolError('The patch changes nothing. Start removed lines with "-" and added ones with "+".');
}

function fromHeaders(from: string, to: string): Partial<FilePatch> {
  const [old, fresh] = [from, to].map((header) => unquote(header.slice(4).split("\t")[0]?.trim() ?? ""));
  if (fresh === "/dev/null") return { action: "delete", path: old?.replace(/^a\//, "") };
  const hasPrefixes = old === "/dev/null" || old?.startsWith("a/");
  return { action: old === "/dev/null" ? "add" : "update", path: hasPrefixes ? fresh?.replace(/^b\//, "") : fresh };
}

function fromGitHeader(line: string): Partial<FilePatch> {
  if (/^(Binary files|GIT binary patch|copy from|old mode)\b/.test(line))
    throw new ToolError(`edit_file cannot apply "${line}", so nothing was changed. Use git apply in the shell.`);
  if (line.startsWith("rename from ")) return { path: unquote(line.slice("rename from ".length)) };
  if (line.startsWith("rename to ")) return { moveTo: unquote(line.slice("rename to ".length)) };
  if (line.startsWith("new file mode")) return { action: "add" };
  return line.startsWith("deleted file mode") ? { action: "delete" } : {};
}

function fromHunkHeader(line: string): Partial<Hunk> {
  const [, start] = /^@@ -(\d+)/.exec(line) ?? [];
  return start ? { hint: Number(start) } : { after: line.replace(/^@@|@@$/g, "").trim() || undefined };
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Git writes an unusual name as a C string, with its UTF-8 bytes in octal. */
function unquote(name: string): string {
  if (!/^".*"$/.test(name)) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}
