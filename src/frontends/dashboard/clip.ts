import { formatBytes, headOf, tailOf } from "../../core/index.js";

const MAX_BYTES = 8000;

/** The page asks again every second, so a long text is sent as its two ends. It must be redacted already. */
export function clip(text: string): string {
  const bytes = Buffer.byteLength(text);
  if (bytes <= MAX_BYTES) return text;
  const [head, tail] = [headOf(text, MAX_BYTES / 2), tailOf(text, MAX_BYTES / 2)];
  return `${head}\n[… ${formatBytes(bytes - MAX_BYTES)} not shown …]\n${tail}`;
}
