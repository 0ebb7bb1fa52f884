import { inflateSync } from "node:zlib";
import { codeOf } from "../../../../core/errors.js";
import { MAX_EXPANDED_BYTES, tooExpanded } from "../archive.js";

/** pdf.js has no such limit, and would go on until the memory ran out. Pictures and attachments are never expanded. */
export function checkExpansion(pdf: Buffer): void {
  for (let from = 0, end = pdf.indexOf("endstream"); end >= 0; from = end + 9, end = pdf.indexOf("endstream", from)) {
    const part = pdf.subarray(from, end);
    const keyword = part.indexOf("stream");
    const dictionary = part.toString("latin1", Math.max(part.lastIndexOf("obj", keyword), 0), keyword);
    if (/\/Image\b|\/EmbeddedFile\b/.test(dictionary)) continue;
    if (expandsTooFar(part.subarray(part.indexOf("\n", keyword) + 1))) throw tooExpanded();
  }
}

/** A stream may be compressed more than once. */
function expandsTooFar(stream: Buffer): boolean {
  try {
    return expandsTooFar(inflateSync(stream, { maxOutputLength: MAX_EXPANDED_BYTES }));
  } catch (error) {
    return codeOf(error) === "ERR_BUFFER_TOO_LARGE";
  }
}
