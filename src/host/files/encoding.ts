import { isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";

/** Both directions keep a byte order mark, as U+FEFF. */
export interface Codec {
  name: string;
  /** For the reader of the text, if its encoding is a guess that could be wrong. */
  notice?: string;
  encode(text: string): Buffer;
  decoder(): { write(bytes: Buffer): string; end(): string | undefined };
}

const UTF8: Codec = { name: "UTF-8", encode: (text) => Buffer.from(text), decoder: () => new StringDecoder() };

const MARKS: Record<string, string> = { fffe: "UTF-16LE", feff: "UTF-16BE" };
const WESTERN = "Windows-1252";
const CODE_PAGES = [1252, 1250, 1251, 1253, 1254, 1255, 1256].map((number) => `Windows-${number}`);
/** Few pairs of bytes are characters in these, so Western text does not fit them by chance. */
const EAST_ASIAN = ["CP932", "EUC-JP", "GB18030", "Big5", "CP949"];
const LEGACY = [...CODE_PAGES, ...EAST_ASIAN, "KOI8-R"];
/** A stray `£` or `ï` fits many encodings about equally, with less confidence than this. */
const SURE = 0.1;
/** ASCII says nothing of an encoding. */
const TELLING = /.{0,20}[\x80-\xff].{0,200}/g;

/** Whatever is neither UTF-8 nor marked as UTF-16 is judged by its look, and in doubt is Windows-1252. */
export async function codecFor(bytes: Buffer): Promise<Codec> {
  if (isUtf8(bytes)) return UTF8;
  const { default: iconv } = await import("iconv-lite");
  const codec = (name: string): Codec => ({
    name,
    encode: (text) => iconv.encode(text, name),
    decoder: () => iconv.getDecoder(name, { stripBOM: false }),
  });
  const marked = utf16Of(bytes);
  if (marked) return codec(marked);

  const sample = sampleOf(bytes);
  const { encoding, confidence } = (await import("jschardet")).detect(sample, { detectEncodings: LEGACY });
  if (!encoding || iconv.decode(sample, encoding) === iconv.decode(sample, WESTERN)) return codec(WESTERN);
  if (confidence >= SURE || EAST_ASIAN.includes(encoding))
    return { ...codec(encoding), notice: `[Not UTF-8. Read as ${encoding}, by its look.]` };
  return { ...codec(WESTERN), notice: `[The encoding is in doubt. Read as ${WESTERN}, but it may be ${encoding}.]` };
}

/** The kind of UTF-16 that a byte order mark names. */
export function utf16Of(bytes: Buffer): string | undefined {
  return MARKS[bytes.toString("hex", 0, 2)];
}

function sampleOf(bytes: Buffer): Buffer {
  const from = Math.max(bytes.findIndex((byte) => byte > 0x7f) - 20, 0);
  const stretches = bytes.toString("latin1", from, from + 64_000).match(TELLING) ?? [];
  return Buffer.from(`${stretches.slice(0, 50).join("\n")}\n`, "latin1");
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
