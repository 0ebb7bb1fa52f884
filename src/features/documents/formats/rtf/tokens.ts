import iconv from "iconv-lite";
import { inFont, isSymbolFont } from "../symbols.js";

type RtfToken = { word: string; value: number | undefined } | { text: string };

const TOKEN = /\\([a-z]+)(-?\d+)? ?|((?:\\'[\da-f]{2}|\\[\\{}]|[^\\{}]){1,4096})|\\(.)|([{}])/gis;
const ESCAPE = /\\'([\da-f]{2})|\\([\\{}])|[\r\n]/gi;
const CHARACTERS = new Map(
  Object.entries({
    ...{ tab: "\t", line: "\n", "~": " ", _: "-", emspace: " ", enspace: " ", emdash: "—", endash: "–" },
    ...{ bullet: "•", lquote: "‘", rquote: "’", ldblquote: "“", rdblquote: "”" },
  }),
);
/** The code page of each `\fcharset`. Those from 77 to 89 are the Mac's. */
const CODE_PAGES: Record<string, number> = {
  ...{ 77: 10000, 78: 10001, 79: 10003, 80: 10008, 81: 10002, 85: 10006, 86: 10081, 88: 10029, 89: 10007 },
  ...{ 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258 },
  ...{ 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850 },
};
/** What iconv-lite calls the code pages that it does not know by number, and those that a file names by a word. */
const ENCODINGS: Record<string, string> = {
  ...{ 10001: "932", 10002: "950", 10003: "949", 10008: "936", 65001: "utf8" },
  ...{ mac: "10000", pc: "437", pca: "850" },
};

/** Decoded text, and control words, of which braces are two. `source` has a character for each byte. */
export function* tokensOf(source: string): Generator<RtfToken> {
  const fonts = [...source.matchAll(/\\f(\d+)[^;{}]{0,80}?\\fcharset(\d+)(?:\\\w+|\{[^{}]*\}| ){0,9}([\w ]*)/g)];
  const names = new Map(fonts.map(([, font, , name]) => [Number(font), name]));
  const codePages = new Map(
    fonts.map(([all, font, charset = ""]) => [Number(font), /\\cpg(\d+)/.exec(all)?.[1] ?? CODE_PAGES[charset]]),
  );
  const usualPage = (/\\ansicpg(\d+)/.exec(source) ?? /^\{\\rtf1?\s*\\(mac|pca?)\b/.exec(source))?.[1];
  /** `fallback` is how many characters follow a `\u` for readers that do not know it. */
  let state = { font: Number(/\\deff(\d+)/.exec(source)?.[1]), fallback: 1 };
  const outer: (typeof state)[] = [];
  let toSkip = 0;

  const pattern = new RegExp(TOKEN);
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const [, name, digits, run, symbol, brace] = match;
    if (run) {
      const bytes = run.replace(ESCAPE, (_, hex, plain = "") => (hex ? String.fromCharCode(parseInt(hex, 16)) : plain));
      const [shown, font] = [bytes.slice(toSkip), names.get(state.font)];
      // A field's instruction may be in the font of its result.
      const isSymbols = isSymbolFont(font) && !/[A-Z]{6}/.test(shown);
      yield { text: isSymbols ? inFont(font, shown) : decode(shown, codePages.get(state.font) ?? usualPage) };
      toSkip = Math.max(toSkip - bytes.length, 0);
      continue;
    }
    const word = name ?? brace ?? symbol?.replace(/[\r\n]/, "par") ?? "";
    const value = digits === undefined ? undefined : Number(digits);
    toSkip = word === "u" ? state.fallback : 0;
    if (word === "{") outer.push(state);
    if (word === "}") state = outer.pop() ?? state;
    if (word === "f") state = { ...state, font: value ?? 0 };
    if (word === "uc") state = { ...state, fallback: value ?? 1 };
    if (word === "bin") pattern.lastIndex += Math.max(value ?? 0, 0);
    const text = word === "u" ? String.fromCharCode(value ?? 0) : CHARACTERS.get(word);
    yield text ? { text: /[\uF020-\uF0FF]/.test(text) ? inFont(names.get(state.font), text) : text } : { word, value };
  }
}

function decode(bytes: string, codePage: number | string | undefined): string {
  if (!/[\x80-\xff]/.test(bytes)) return bytes;
  const name = ENCODINGS[`${codePage}`] ?? `${codePage}`;
  return iconv.decode(Buffer.from(bytes, "latin1"), iconv.encodingExists(name) ? name : "1252");
}
