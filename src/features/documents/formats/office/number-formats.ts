import { dateFromSerial, format, isDateFormat, tokenize } from "numfmt";

/** From 1 January 1900 to 1 January 1904, where old Macs start counting. */
const DAYS_TO_1904 = 1462;
/** Dates that Excel shows in the reader's own order. Here they have the order that nobody can mistake. */
const [DATE, DATE_TIME] = ["yyyy-mm-dd", "yyyy-mm-dd hh:mm"];
const MONEY = ["#,##0", "#,##0", "#,##0.00", "#,##0.00"].map((amount) => `${amount};(${amount})`);
/** The formats that a file names only by number, in runs by the number of the first. */
export const BUILT_IN = new Map<string, string>(
  Object.entries({
    1: ["0", "0.00", "#,##0", "#,##0.00", ...MONEY, "0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"],
    14: [DATE, "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", DATE_TIME],
    27: [...Array(5).fill(DATE), "h:mm", "h:mm:ss", DATE, DATE, DATE, ...MONEY, ...MONEY],
    45: ["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@", ...Array(9).fill(DATE)],
  }).flatMap(([first, run]) => run.map((pattern: string, index) => [`${Number(first) + index}`, pattern] as const)),
);

/** A number as a cell with this pattern shows it. */
export function formatted(value: number, pattern: string, is1904: boolean): string {
  // A wide column shows all fifteen digits that Excel keeps.
  if (/^general$/i.test(pattern)) return `${Number(value.toPrecision(15))}`;
  const isDate = isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern);
  const serial = value + (isDate && is1904 ? DAYS_TO_1904 : 0);
  const options = { throws: false, invalid: `${value}`, dateErrorNumber: true };
  return format(isDate ? withLocalYear(pattern, serial) : pattern, serial, options).trim();
}

/** Numbers lose their rounding and their signs, but not the zeros of a code such as 00501. */
export function asData(pattern = ""): string | undefined {
  if (!isDateFormat(pattern)) return /^00+$/.test(pattern) ? pattern : undefined;
  const bare = pattern.replace(/"[^"]*"|\[\$[^\]]*\]/g, "");
  if (!/[hs]/i.test(bare)) return DATE;
  return /[dy]/i.test(bare) ? `${DATE_TIME}:ss` : "[hh]:mm:ss";
}

/** numfmt shows every year as a Western one, so an era and its year are written into the pattern as text. */
function withLocalYear(pattern: string, serial: number): string {
  const isThai = /\[\$-\w*07041E\]|\[\$-th-TH,\d*07\]/i.test(pattern);
  if (!(isThai || /g|\[\$-\w*(411|404|ja-JP|zh-TW)/i.test(pattern)) || !(serial >= 1 && serial < 3e6)) return pattern;
  const [year = 0, month = 1, day] = dateFromSerial(serial);
  const locale = /404\]|zh-TW/i.test(pattern) ? "zh-TW-u-ca-roc" : "ja-JP-u-ca-japanese";
  function part(type: "era" | "year", era: "long" | "narrow"): string {
    const parts = new Intl.DateTimeFormat(locale, { era, year: "numeric" }).formatToParts(
      new Date(year, month - 1, day),
    );
    return parts.find((each) => each.type === type)?.value ?? "";
  }
  const tokens = tokenize(pattern).map(({ raw }) => {
    if (isThai) return /^y+$/i.test(raw) ? "b".repeat(raw.length) : raw;
    if (/^g+$/i.test(raw))
      return `"${part("era", raw.length > 1 ? "long" : "narrow").slice(0, raw.length > 2 ? 2 : 1)}"`;
    return /^e+$/i.test(raw) ? `"${part("year", "long").replace("元", "1").padStart(raw.length, "0")}"` : raw;
  });
  return tokens.join("");
}
