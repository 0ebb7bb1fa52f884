import { isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { ToolError } from "../../core/index.js";

/** Both directions keep a byte order mark, as U+FEFF. */
export interface Codec {
  name: string;
  encode(text: string): Buffer;
  decoder(): { write(bytes: Buffer): string; end(): string | undefined };
}

export interface Decoding {
  /** What the user says that a text is in, if not in UTF-8. */
  encoding?: string;
  /** Takes a sentence for the text's reader, if the encoding had to be guessed. */
  onGuess?(notice: string): void;
}

export const UTF8: Codec = { name: "UTF-8", encode: (text) => Buffer.from(text), decoder: () => new StringDecoder() };

const MARKS: Record<string, string> = { fffe: "UTF-16LE", feff: "UTF-16BE" };
const ASCII = Buffer.from(Array.from({ length: 95 }, (_, index) => 32 + index));
const WESTERN = "Windows-1252";
/** No second code page of single bytes, and no Big5: with them the detector reads `£5` as `Ł5`, and `°C` as Chinese. */
const GUESSES = { detectEncodings: ["UTF-8", WESTERN, "CP932", "EUC-JP", "GB18030", "CP949"] };

export async function codecFor(bytes: Buffer, { encoding, onGuess }: Decoding = {}): Promise<Codec> {
  if (isUtf8(bytes)) return UTF8;
  const { default: iconv } = await import("iconv-lite");
  const named = utf16Of(bytes) ? "" : encoding;
  // One that changes ASCII, as `hex` does, would carry secrets past their masks.
  if (named && !(iconv.encodingExists(named) && iconv.decode(ASCII, named) === `${ASCII}`))
    throw new ToolError(`${named} is not an encoding that extends ASCII. Name one such as windows-1251 or cp932.`);
  const known = utf16Of(bytes) || named;
  // The detector reads only a start, and ASCII tells it nothing.
  const sample = (): Buffer => bytes.subarray(bytes.findIndex((byte) => byte > 0x7f));
  const name = known || (await import("jschardet")).detect(sample(), GUESSES).encoding || WESTERN;
  if (!known)
    onGuess?.(
      `Not valid UTF-8. Read as ${name}, a guess. If letters look wrong, name the encoding or convert the text.`,
    );
  return {
    name,
    encode: (text) => iconv.encode(text, name),
    decoder: () => iconv.getDecoder(name, { stripBOM: false }),
  };
}

/** The kind of UTF-16 that a byte order mark names. */
export function utf16Of(bytes: Buffer): string | undefined {
  return MARKS[bytes.toString("hex", 0, 2)];
}

export function decodeWith(codec: Codec, bytes: Buffer): string {
  const decoder = codec.decoder();
  return decoder.write(bytes) + (decoder.end() ?? "");
}

export function withoutMark(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

/** A whole file's text, for reading only. */
export async function decodeText(bytes: Buffer, decoding?: Decoding): Promise<string> {
  return withoutMark(decodeWith(await codecFor(bytes, decoding), bytes));
}
