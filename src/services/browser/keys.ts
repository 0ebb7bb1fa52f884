const SPELLINGS: Record<string, string> = {
  ctrl: "Control",
  cmd: "Meta",
  esc: "Escape",
  return: "Enter",
  up: "ArrowUp",
  down: "ArrowDown",
  left: "ArrowLeft",
  right: "ArrowRight",
};

/** Playwright knows each key by one spelling only. */
export function spellKeys(keys: string): string {
  return keys.replace(/(?:(?:page|arrow)[ _-])?[a-z]{2,}\d*|f\d+/gi, (word) => {
    const folded = word.toLowerCase().replace(/[ _-]/, "");
    // Such as CapsLock or ControlOrMeta.
    if (/^[A-Z][a-z]+[A-Z]/.test(word)) return word;
    return SPELLINGS[folded] ?? folded.replace(/^.|(?<=^(arrow|page))./g, (letter) => letter.toUpperCase());
  });
}
