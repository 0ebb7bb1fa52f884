import { diffArrays } from "diff";
import { ToolError } from "../../core/index.js";
import { codecFor, decodeWith, UTF8, withoutMark } from "./encoding.js";

const COMPARE_SECONDS = 5;

/** A file as a model sees it, with LF endings and no mark, and the way back to the file's own form. */
export interface TextFile {
  text: string;
  encode(text: string): Buffer;
}

const HALF_CHARACTER = /\p{Surrogate}/u;

export async function parseTextFile(bytes: Buffer, name: string, encoding?: string): Promise<TextFile> {
  const codec = await codecFor(bytes, { encoding });
  const decoded = decodeWith(codec, bytes);
  // Valid UTF-8 comes back as it was, and holds any text but half a character.
  const isUtf8 = codec === UTF8;
  if (!isUtf8 && !codec.encode(decoded).equals(bytes)) {
    throw new ToolError(`${name} is in an encoding that an edit would damage. Convert it to UTF-8 first, with iconv.`);
  }
  const raw = withoutMark(decoded);
  const mark = decoded.slice(0, decoded.length - raw.length);
  // A lone CR ends a line only in a file that knows no other ending.
  const ending = raw.includes("\n") ? /\r?\n/g : /\r/g;
  const isPlain = !raw.includes("\r");
  const text = isPlain ? raw : raw.replace(ending, "\n");

  function encode(changed: string): Buffer {
    const wanted =
      mark + restoreEndings(text, (!isPlain && raw.match(ending)) || [], mark ? withoutMark(changed) : changed);
    const encoded = codec.encode(wanted);
    if (isUtf8 ? !HALF_CHARACTER.test(wanted) : decodeWith(codec, encoded) === wanted) return encoded;
    throw new ToolError(
      `${name} is ${codec.name}, which cannot hold the new text. Use plainer characters or escapes, or read it with its real encoding.`,
    );
  }
  return { text, encode };
}

/** Untouched lines keep their own ending, and a new line takes its neighbour's. */
function restoreEndings(before: string, endings: string[], after: string): string {
  const [first = "\n"] = endings;
  if (endings.every((each) => each === first)) return first === "\n" ? after : after.replace(/\r?\n/g, first);

  const lines = after.split("\n");
  const changes = diffArrays(before.split("\n"), lines, { timeout: COMPARE_SECONDS * 1000 });
  if (!changes)
    throw new ToolError(
      `This file mixes line endings, and finding its changed lines takes over ${COMPARE_SECONDS} s. Change it in smaller steps.`,
    );
  const chosen: string[] = [];
  let oldLine = 0;
  for (const { added, removed, count } of changes) {
    for (let n = 0; n < count; n++) {
      if (!added) oldLine++;
      if (!removed) chosen.push(endings[Math.min(oldLine, endings.length) - 1] ?? first);
    }
  }
  return lines.map((line, index) => (index === lines.length - 1 ? line : line + chosen[index])).join("");
}
