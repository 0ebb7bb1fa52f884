import { quoteLongIntegers } from "./json.js";

/** `quoteLongIntegers` for JSON lines or server-sent events. A line over `maxBytes` is passed on for its reader to refuse. */
export async function* quotingLongIntegers(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer> {
  const quoted = (bytes: Buffer): Buffer => {
    const lines = bytes.toString("latin1").split("\n");
    return Buffer.from(
      lines.map((line) => (/^(id|retry):/.test(line) ? line : quoteLongIntegers(line))).join("\n"),
      "latin1",
    );
  };
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    const end = size + chunk.length > maxBytes && !chunk.includes("\n") ? chunk.length : chunk.lastIndexOf("\n") + 1;
    if (end > 0) {
      yield quoted(Buffer.concat([...held, chunk.subarray(0, end)]));
      [held, size] = [[], 0];
    }
    held.push(chunk.subarray(end));
    size += chunk.length - end;
  }
  if (size > 0) yield quoted(Buffer.concat(held));
}
