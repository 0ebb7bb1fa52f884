import { anyOf, maskOf, type Pass, startOfAny } from "./scanner.js";

const HEADERS = [
  ...["", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED "].map((kind) => `-----BEGIN ${kind}PRIVATE KEY-----`),
  "-----BEGIN PGP PRIVATE KEY BLOCK-----",
];
const MASK = maskOf("PRIVATE_KEY");

/** The most that may stand between two lines of a key: line numbers, a file's name, quotes, `DEK-Info`. */
const MAX_GAP = 160;
const MIN_LINE = 40;
const BASE64 = "[A-Za-z0-9+/=]";
const GAP = `(?:(?!-----)[^]){0,${MAX_GAP}}?`;
const BLOCK = new RegExp(`(?:${anyOf(HEADERS)})(?:${GAP}${BASE64}{${MIN_LINE},512}){0,400}(?:${GAP}-----END)?`, "g");
const LINE = new RegExp(String.raw`(?<!\\)${BASE64}{${MIN_LINE},}`, "g");
const LAST_LINE = new RegExp(
  String.raw`(?<=\\[rn]|[^\\\w+/=])(?!\d+\b)${BASE64}{4,}(?=(?:\\[rn]|[^A-Za-z]){1,40}-----END$)`,
);

/** Masks a key line by line, so that line numbers stay true. Code that only mentions the header has no such lines. */
export const PRIVATE_KEYS: Pass = {
  pattern: BLOCK,

  replace(block) {
    const masked = block.replace(LINE, (line) => (/[A-Z]/.test(line) && !line.startsWith("=") ? MASK : line));
    return masked === block ? block : masked.replace(LAST_LINE, MASK);
  },

  undecidedAt(text, from) {
    BLOCK.lastIndex = from;
    for (let block = BLOCK.exec(text); block; block = BLOCK.exec(text)) {
      const mayGoOn = !block[0].endsWith("-----END") && text.length - BLOCK.lastIndex <= MAX_GAP + MIN_LINE;
      if (mayGoOn) return block.index;
    }
    return startOfAny(HEADERS, text, from);
  },
};
