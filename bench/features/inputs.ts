// Seeded inputs, with the uneven sizes and word counts of real ones.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

let seed = Number(process.env.SEED ?? 1);
function random(): number {
  seed = (seed * 48271) % 0x7fffffff;
  return seed / 0x7fffffff;
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

const SYLLABLES = "ba re to mi con ster al pro du ven ing ka lo sh ex ur".split(" ");
const WORDS = times(30_000, (rank) =>
  (rank + 16).toString(16).replace(/./g, (at) => SYLLABLES[Number(`0x${at}`)] ?? ""),
);
/** The nth most common word occurs about 1/n as often as the first. */
const word = (): string => WORDS[Math.floor(WORDS.length ** random()) - 1] ?? "";
const name = (): string => word() + word().replace(/^./, (letter) => letter.toUpperCase());
export const prose = (count: number): string => times(count, word).join(" ");

const routine = (own = name()): string =>
  `/** ${prose(9)}. */\nexport function ${own}(${word()}: string): number {\n` +
  times(1 + Math.floor(random() * 8), () => `  const ${name()} = ${word()}.${name()}("${prose(2)}");\n`).join("") +
  "}\n\n";

export function put(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Source files of 3 KB on average, ten to a folder. The last defines `settleInvoice`, and one in a hundred calls it. */
export function sources(count: number): void {
  for (let at = 1; at <= count; at++) {
    const own = at === count ? routine("settleInvoice") : at % 100 === 1 ? "settleInvoice(order);\n" : "";
    const text = times(Math.ceil(25 ** random()), () => routine()).join("") + own;
    put(
      `src/${Math.floor(at / 200)}/${Math.floor(at / 10)}/${word()}-${at}.${at % 50 === 0 && !own ? "md" : "ts"}`,
      text,
    );
  }
}

/** A log of so many megabytes, in lines of 100 bytes, after a first line of its own. */
export function log(path: string, megabytes: number, first = ""): void {
  put(path, first);
  const lines = times(10_000, () => prose(20).padEnd(89).slice(0, 89));
  for (let block = 0; block < megabytes; block++)
    appendFileSync(
      path,
      lines.map((line, at) => `${String(block * 10_000 + at + 1).padStart(9, "0")} ${line}\n`).join(""),
    );
}
