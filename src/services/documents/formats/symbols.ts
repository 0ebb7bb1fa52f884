/** For each font of symbols, runs of characters by the code of the first. */
const FONTS: Record<string, Record<number, string>> = {
  Symbol: {
    65: "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ",
    97: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ",
    45: "−",
    162: "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    210: "®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
  },
  Wingdings: { 111: "☐", 168: "☐", 223: "←→↑↓", 251: "✗✓☒☑" },
};

/** What Word's "Insert Symbol" stands for. One that is not known is marked, since `5 μg` must not read as `5 g`. */
export function symbol(font = "", hex = ""): string {
  const code = Number.parseInt(hex, 16) % 0xf000;
  const found = Object.entries(FONTS[font] ?? {}).map(([first, run]) => run[code - Number(first)]);
  return found.find(Boolean) ?? "\uFFFD";
}
