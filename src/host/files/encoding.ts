import { isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { ToolError } from "../../core/index.js";

/** Both directions keep a byte order mark, as U+FEFF. */
export interface Codec {
  name: string;
  /** For the reader of the text, if its encoding is a guess that could be wrong. */
  notice?: string;
  encode(text: string): Buffer;
  /** For an edit, if the decoder's text would not give the same bytes back. */
  decodeExactly?(bytes: Buffer): string;
  decoder(): { write(bytes: Buffer): string; end(): string | undefined };
}

const UTF8: Codec = { name: "UTF-8", encode: (text) => Buffer.from(text), decoder: () => new StringDecoder() };

/** In an edit, each bad byte is held as the private character that is this far above it. */
const HELD = 0x10fe00;
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
const DAMAGED_UTF8: Codec = {
  ...UTF8,
  name: "UTF-8 with bad bytes",
  notice: "[Some bytes are not UTF-8, and show as \uFFFD.]",
  decodeExactly: (bytes) =>
    bytes.toString("latin1").replace(SEQUENCE, (found) => {
      const sequence = Buffer.from(found, "latin1");
      return isUtf8(sequence) ? `${sequence}` : String.fromCodePoint(...[...sequence].map((byte) => HELD + byte));
    }),
  encode: (text) =>
    Buffer.concat(
      text
        .split(/([\u{10fe80}-\u{10feff}])/u)
        .map((part, index) => (index % 2 ? Buffer.of((part.codePointAt(0) ?? HELD) - HELD) : Buffer.from(part))),
    ),
};

const MARKS: Record<string, string> = { fffe: "UTF-16LE", feff: "UTF-16BE" };
const WESTERN = "Windows-1252";
const CODE_PAGES = [1252, 1250, 1251, 1253, 1254, 1255, 1256].map((number) => `Windows-${number}`);
/** Few pairs of bytes are characters in these, so Western text does not fit them by chance. */
const EAST_ASIAN = ["CP932", "EUC-JP", "GB18030", "Big5", "CP949"];
const LEGACY = [...CODE_PAGES, ...EAST_ASIAN, "KOI8-R"];
/** A stray `£` or `ñ` fits many encodings about equally. Left to the detector, `año` would read as `ańo`. */
const SURE = 0.1;
const SAMPLE_BYTES = 64_000;

/** What is neither UTF-8 nor marked as UTF-16 is `named`, or else judged by its look, and in doubt Windows-1252. */
export async function codecFor(bytes: Buffer, named?: string): Promise<Codec> {
  if (isUtf8(bytes)) return UTF8;
  const { default: iconv } = await import("iconv-lite");
  const codec = (name: string, notice?: string): Codec => ({
    name,
    notice,
    encode: (text) => iconv.encode(text, name),
    decoder: () => iconv.getDecoder(name, { stripBOM: false }),
  });
  const known = utf16Of(bytes) ?? named;
  if (known && !iconv.encodingExists(known))
    throw new ToolError(`There is no encoding ${known}. Name one such as windows-1252 or cp932.`);
  if (known) return codec(known);

  const sample = sampleOf(bytes);
  // To a detector one bad byte rules UTF-8 out, and every other letter would be garbled for it.
  const count = (pattern: RegExp): number => sample.toString().match(pattern)?.length ?? 0;
  if (count(/[\u0080-\uFFFC]/g) >= count(/\uFFFD/g)) return DAMAGED_UTF8;

  const { encoding, confidence } = (await import("jschardet")).detect(sample, { detectEncodings: LEGACY });
  if (!encoding || iconv.decode(sample, encoding) === iconv.decode(sample, WESTERN)) return codec(WESTERN);
  return confidence >= SURE || EAST_ASIAN.includes(encoding)
    ? codec(encoding, `[Not UTF-8. Read as ${encoding}, by its look.]`)
    : codec(WESTERN, `[The encoding is in doubt. Read as ${WESTERN}, but it may be ${encoding}.]`);
}

/** The kind of UTF-16 that a byte order mark names. */
export function utf16Of(bytes: Buffer): string | undefined {
  return MARKS[bytes.toString("hex", 0, 2)];
}

/** Whole lines, since a cut may fall inside a character, and only those that are not ASCII, which tells nothing. */
function sampleOf(bytes: Buffer): Buffer {
  const from = Math.max(bytes.findIndex((byte) => byte > 0x7f) - 20, 0);
  const lines = bytes.toString("latin1", from, from + SAMPLE_BYTES).split(/(?<=\n)/);
  return Buffer.from(
    lines
      .filter((line) => /[\x80-\xff]/.test(line))
      .join("")
      .replaceAll("\0", " "),
    "latin1",
  );
}

export function decodeWith(codec: Codec, bytes: Buffer): string {
  const decoder = codec.decoder();
  return decoder.write(bytes) + (decoder.end() ?? "");
}

export function withoutMark(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

/** A whole file's text, for reading only. */
export async function decodeText(bytes: Buffer, named?: string): Promise<string> {
  return withoutMark(decodeWith(await codecFor(bytes, named), bytes));
}
