// A file's name is any bytes. One that is not UTF-8 is held as a string whose other bytes are lone surrogates.
import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";

const ESCAPE = /([\udc80-\udcff])/u;
const FIRST_ESCAPE = 0xdc00;

/** A path as the system, or SQLite, must be given it. */
export function raw(path: string): string | Buffer {
  if (!ESCAPE.test(path)) return path;
  const bytesOf = (part: string, index: number): Buffer =>
    index % 2 ? Buffer.of(part.charCodeAt(0) - FIRST_ESCAPE) : Buffer.from(part);
  return Buffer.concat(path.split(ESCAPE).map(bytesOf));
}

/** The way back from `raw`. */
export function fromRaw(path: string | Uint8Array): string {
  if (typeof path === "string") return path;
  function decode(name: string): string {
    const bytes = Buffer.from(name, "latin1");
    if (isUtf8(bytes)) return bytes.toString();
    return name.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(FIRST_ESCAPE + byte.charCodeAt(0)));
  }
  return Buffer.from(path).toString("latin1").split("/").map(decode).join("/");
}

/** Whether Node has put a replacement character in a name that it read. */
export function isGarbled(name: string): boolean {
  return name.includes("\uFFFD");
}

export function namesIn(folder: string): string[] {
  const names = readdirSync(raw(folder));
  return names.some(isGarbled) ? readdirSync(raw(folder), "buffer").map(fromRaw) : names;
}
