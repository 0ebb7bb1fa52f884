import type { Usage } from "../../../core/event.js";
import { formatAge, formatDuration } from "../../../core/text.js";

const COUNT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const DAY = 86_400_000;

export function formatUsage({ input_tokens, output_tokens, cached_tokens }: Usage): string {
  const cached = cached_tokens > 0 ? ` (${COUNT.format(cached_tokens)} cached)` : "";
  return `${COUNT.format(input_tokens)} tokens in${cached}, ${COUNT.format(output_tokens)} out`;
}

export function formatTime(at: number): string {
  const age = Date.now() - at;
  return age < 0 || age >= DAY ? DATE.format(at) : formatAge(at);
}

/** Joins what is known. A number is a duration. */
export function facts(...parts: (string | number | false | undefined)[]): string {
  return parts
    .map((part) => (typeof part === "number" ? formatDuration(part) : part))
    .filter(Boolean)
    .join(" · ");
}
