/** By their first bytes. */
const SIGNATURES: [RegExp, string][] = [
  [/^52494646.{8}57415645/, "wav"],
  [/^664c6143/, "flac"],
  // An ID3 tag, or a frame of layer III.
  [/^(494433|ff[ef][23ab])/, "mp3"],
  [/^4f676753/, "ogg"],
  [/^.{8}66747970/, "mp4"],
  [/^1a45dfa3/, "webm"],
  [/^000001ba/, "mpeg"],
];

/** The usual extension of a recording, if it is of a kind that the servers take. */
export function audioTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 12);
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1];
}
