import { cleanOutput, clipLine } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import type { Found, Place, Problem } from "../types.js";

const MAX_LINES = 200;
const LINE_CHARACTERS = 200;
const MESSAGE_CHARACTERS = 500;

export function placeLine({ paths, secrets }: Host, { path, line, text }: Place): string {
  return `${paths.show(path)}:${line}: ${cleanOutput(clipLine(text.trim(), secrets.redact, LINE_CHARACTERS))}`;
}

export function problemLine({ paths, secrets }: Host, { path, line, severity, message }: Problem): string {
  const text = clipLine(message, secrets.redact, MESSAGE_CHARACTERS).replace(/\s+/g, " ");
  return `${paths.show(path)}:${line}: ${severity}: ${text}`;
}

/** A line for each item or else `none`, and then the answer's note. */
export function list<Item>(
  { items, note }: Found<Item>,
  show: (item: Item) => string,
  none: string,
  most = MAX_LINES,
): string {
  const lines = items.length > 0 ? items.slice(0, most).map(show) : [none];
  if (items.length > most) lines.push(`[Cut at ${most} of ${items.length}.]`);
  if (note) lines.push(`[${note}]`);
  return lines.filter(Boolean).join("\n");
}
