import { isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";

/** Both directions keep a byte order mark, as U+FEFF. */
export interface Codec {
  name: string;
  encode(text: string): Buffer;
  decoder(): { write(bytes: Buffer): string; end(): string | undefined };
}

const UTF8: Codec = { name: "UTF-8", encode: (text) => Buffer.from(text), decoder: () => new StringDecoder() };

const MARKS: Record<string, string> = { fffe: "UTF-16LE", feff: "UTF-16BE" };

/** Whatever is neither UTF-8 nor marked as UTF-16 is taken as Windows-1252, as browsers do. */
export async function codecFor(bytes: Buffer): Promise<Codec> {
  if (isUtf8(bytes)) return UTF8;
  const { default: iconv } = await import("iconv-lite");
  const name = MARKS[bytes.toString("hex", 0, 2)] ?? "Windows-1252";
  return {
    name,
    encode: (text) => iconv.encode(text, name),
    decoder: () => iconv.getDecoder(name, { stripBOM: false }),
  };
}

export function decodeWith(codec: Codec, bytes: Buffer): string {
  const decoder = codec.decoder();
  return decoder.write(bytes) + (decoder.end() ?? "");
}

export function withoutMark(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

/** A whole file's text, for reading only. */
export async function decodeText(bytes: Buffer): Promise<string> {
  return withoutMark(decodeWith(await codecFor(bytes), bytes));
}
