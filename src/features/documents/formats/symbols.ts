import { codePoint } from "dingbat-to-unicode";

const FONT = /^(?:[A-Z]{6}\+)?(symbol|webdings|wingdings)[ -]?([23])?/i;
/** The many boxes and ticks of these fonts, as the few that any reader knows. */
const PLAIN: [RegExp, string][] = [
  [/[◻⬜❏-❒🞎-🞓]/u, "☐"],
  [/🗹/u, "☑"],
  [/[🗵🗷⮽⌧]/u, "☒"],
  [/[🗴🗶]/u, "✗"],
];

export function isSymbolFont(font = ""): boolean {
  return FONT.test(font);
}

/** What text looks like in its font. In Symbol `m` is `μ`, and in Wingdings `þ` is a ticked box. */
export function inFont(font: string | undefined, text: string): string {
  const [, family, number] = FONT.exec(font ?? "") ?? [];
  if (!family) return text;
  return text.replace(/[!-\xff\uF020-\uF0FF]/g, (sign) => {
    const found = codePoint(number ? `${family} ${number}` : family, sign.charCodeAt(0) & 0xff)?.string ?? sign;
    return PLAIN.find(([pattern]) => pattern.test(found))?.[1] ?? found;
  });
}
