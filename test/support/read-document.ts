import { gather, textOf } from "../../src/features/documents/document.js";
import { extractDocument } from "../../src/features/documents/extract.js";
import { readBatch } from "../../src/features/documents/formats/index.js";

/** A document's text as the tools show it, read in this process. */
export async function readDocument(content, textType = "", pages = undefined) {
  const start = Buffer.from(content);
  const { signal } = new AbortController();
  const reading = { name: "f", textType, pages };
  const host = { secrets: { redact: (text) => text } };
  return textOf(
    await gather(await extractDocument({ path: "", size: start.length, start }, reading, host, signal, readBatch)),
  );
}
