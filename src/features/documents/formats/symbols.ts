import { codePoint } from "dingbat-to-unicode";

const FONT = /^(?:[A-Z]{6}\+)?(symbol|webdings|wingdings)[ -]?([23])?/i;
/** The many boxes and ticks of these fonts, as the few that any reader knows. */
const PLAIN: [RegExp, string][] = [
  [/[◻⬜❏-❒🞎-🞓]/u, "☐"],
  [/🗹/u, "☑"],
  [/[🗵🗷⮽⌧]/u, "☒"],
  [/[🗴🗶]/u, "✗"],
];

/** TeX's fonts for formulas: their first signs, and those that stand where ASCII has others. */
const TEX_SIGNS: Record<string, string> = {
  cmmi: "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁()▹◃0123456789.,</>⋆∂",
  cmsy: "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽/↦∀∃¬∅ℜℑ⊤⊥ℵABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕∖≀√⨿∇∫⊔⊓⊑⊒§†‡¶",
};

/** The sign for each code of such a font. Plotting programs move the first 33 past 160, with a gap. */
export function texSignsOf(font: string): ((code: number) => string | undefined) | undefined {
  const signs = TEX_SIGNS[/cm(mi|sy)/.exec(font.toLowerCase())?.[0] ?? ""];
  return signs ? (code) => signs[code > 160 ? code - (code > 172 ? 163 : 161) : code] : undefined;
}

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
