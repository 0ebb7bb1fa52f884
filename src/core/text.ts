/** The longest start of `text` that fits in `bytes` of UTF-8 and ends between characters. */
export function headOf(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(bytes, 0)));
  return text.slice(0, read);
}

/** The longest end of `text` that fits in `bytes` of UTF-8 and starts between characters. */
export function tailOf(text: string, bytes: number): string {
  const encoded = Buffer.from(text.slice(Math.max(text.length - bytes - 1, 0)));
  let start = Math.max(encoded.length - bytes, 0);
  while (((encoded[start] ?? 0) & 0xc0) === 0x80) start++;
  return encoded.toString("utf8", start);
}

/** One line of at most `length` characters, for a title or a message. */
export function summarise(text: string, length: number): string {
  const line = text
    .slice(0, length * 4)
    .replace(/[\s\0]+/g, " ")
    .trim();
  if (line.length <= length) return line;
  const characters = [...line];
  return characters.length <= length ? line : `${characters.slice(0, length - 1).join("")}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return plural(bytes, "byte");
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), 3);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["KB", "MB", "GB"][power - 1]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Number((ms / 3_600_000).toFixed(1))} h`;
}

/** How long ago a time was, or after a week its date. */
export function formatAge(at: number): string {
  const minutes = Math.floor((Date.now() - at) / 60_000);
  if (minutes < 60) return minutes < 1 ? "just now" : `${minutes} min ago`;
  const [hours, days] = [Math.floor(minutes / 60), Math.floor(minutes / 1440)];
  if (days < 7) return days < 1 ? `${hours} h ago` : `${plural(days, "day")} ago`;
  return new Date(at).toLocaleDateString("sv");
}

export function lines(...candidates: (string | false | undefined)[]): string {
  return candidates.filter(Boolean).join("\n");
}

/** What the user typed after a command, as words. Quotes keep words together, and an apostrophe in a word is a letter. */
export function splitWords(text: string): string[] {
  const words = text.matchAll(/([^\s"'=]+=)?(?:"([^"]*)"|'([^']*)')(?=\s|$)|\S+/g);
  return [...words].map(([whole, key = "", double, single = double]) => (single === undefined ? whole : key + single));
}

export function nameSome(names: string[], most: number): string {
  const rest = names.length > most ? ` and ${plural(names.length - most, "other")}` : "";
  return names.slice(0, most).join(", ") + rest;
}

export function countBreaks(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
