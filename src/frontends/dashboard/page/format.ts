import type { Usage } from "../../../core/event.js";
import { formatDuration } from "../../../core/text.js";

const COUNT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export function formatUsage({ input_tokens, output_tokens, cached_tokens }: Usage): string {
  const cached = cached_tokens > 0 ? ` (${COUNT.format(cached_tokens)} cached)` : "";
  return `${COUNT.format(input_tokens)} tokens in${cached}, ${COUNT.format(output_tokens)} out`;
}

export function formatTime(at: number): string {
  const age = Date.now() - at;
  if (age < 0 || age >= DAY) return DATE.format(at);
  if (age < MINUTE) return "just now";
  return age < HOUR ? `${Math.floor(age / MINUTE)} min ago` : `${Math.floor(age / HOUR)} h ago`;
}

/** Joins what is known. A number is a duration. */
export function facts(...parts: (string | number | false | undefined)[]): string {
  return parts
    .map((part) => (typeof part === "number" ? formatDuration(part) : part))
    .filter(Boolean)
    .join(" · ");
}
