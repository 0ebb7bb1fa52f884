// Go's layouts spell a format by example: they show how 2006-01-02 15:04:05 -07:00 would be written.
import { formatOffset, parseOffset, Time, Zone } from "./time.js";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

type Part = "year" | "month" | "day" | "hour" | "minute" | "second" | "half" | "offset" | "unused";
type Field = [part: Part, pattern: RegExp, write: (clock: Date, time: Time) => string | number];

const pad = (value: number, width = 2): string => String(value).padStart(width, "0");
const hour12 = (clock: Date): number => clock.getUTCHours() % 12 || 12;
const monthName = (clock: Date): string => MONTHS[clock.getUTCMonth()] ?? "";
const weekdayName = (clock: Date): string => WEEKDAYS[clock.getUTCDay()] ?? "";
const compactOffset = (offset: number): string => formatOffset(offset).replace(":", "");

/** Where one field starts as another does, the longer comes first. */
const FIELDS = new Map<string, Field>([
  ["2006", ["year", /\d{4}/y, (clock) => pad(clock.getUTCFullYear(), 4)]],
  ["January", ["month", /[a-z]{3,9}/iy, monthName]],
  ["Jan", ["month", /[a-z]{3}/iy, (clock) => monthName(clock).slice(0, 3)]],
  ["Monday", ["unused", /[a-z]{6,9}/iy, weekdayName]],
  ["Mon", ["unused", /[a-z]{3}/iy, (clock) => weekdayName(clock).slice(0, 3)]],
  ["MST", ["unused", /[A-Z]{3,5}/y, (_, { offset }) => (offset ? compactOffset(offset) : "UTC")]],
  ["Z07:00", ["offset", /Z|[+-]\d\d:\d\d/y, (_, { offset }) => (offset ? formatOffset(offset) : "Z")]],
  ["-07:00", ["offset", /[+-]\d\d:\d\d/y, (_, { offset }) => formatOffset(offset)]],
  ["-0700", ["offset", /[+-]\d{4}/y, (_, { offset }) => compactOffset(offset)]],
  [".000", ["unused", /(\.\d+)?/y, (clock) => `.${pad(clock.getUTCMilliseconds(), 3)}`]],
  ["01", ["month", /\d\d/y, (clock) => pad(clock.getUTCMonth() + 1)]],
  ["02", ["day", /\d\d/y, (clock) => pad(clock.getUTCDate())]],
  ["03", ["hour", /\d\d/y, (clock) => pad(hour12(clock))]],
  ["04", ["minute", /\d\d/y, (clock) => pad(clock.getUTCMinutes())]],
  ["05", ["second", /\d\d(\.\d+)?/y, (clock) => pad(clock.getUTCSeconds())]],
  ["06", ["year", /\d\d/y, (clock) => pad(clock.getUTCFullYear() % 100)]],
  ["15", ["hour", /\d\d?/y, (clock) => pad(clock.getUTCHours())]],
  ["1", ["month", /\d\d?/y, (clock) => clock.getUTCMonth() + 1]],
  ["2", ["day", /\d\d?/y, (clock) => clock.getUTCDate()]],
  ["3", ["hour", /\d\d?/y, hour12]],
  ["4", ["minute", /\d\d?/y, (clock) => clock.getUTCMinutes()]],
  ["5", ["second", /\d\d?/y, (clock) => clock.getUTCSeconds()]],
  ["PM", ["half", /[AP]M/y, (clock) => (clock.getUTCHours() < 12 ? "AM" : "PM")]],
  ["pm", ["half", /[ap]m/y, (clock) => (clock.getUTCHours() < 12 ? "am" : "pm")]],
]);
const FIELD_NAMES = new RegExp(`(${[...FIELDS.keys()].join("|").replace(".", "\\.")})`);

export function formatTime(time: Time, layout: string): string {
  const pieces = layout.split(FIELD_NAMES).map((piece) => FIELDS.get(piece)?.[2](time.clock, time) ?? piece);
  return pieces.join("");
}

/** `zone` counts where the text states no offset. */
export function parseTime(text: string, layout: string, zone: Zone): Time | undefined {
  const parts: Partial<Record<Part, string>> = {};
  let at = 0;
  for (const piece of layout.split(FIELD_NAMES)) {
    const field = FIELDS.get(piece);
    if (!field) {
      if (!text.startsWith(piece, at)) return undefined;
      at += piece.length;
      continue;
    }
    const [part, pattern] = field;
    pattern.lastIndex = at;
    parts[part] = pattern.exec(text)?.[0];
    if (parts[part] === undefined) return undefined;
    at = pattern.lastIndex;
  }
  const clock = at === text.length ? clockOf(parts) : undefined;
  if (clock === undefined) return undefined;
  if (parts.offset === undefined) return new Time(clock - zone.offsetAt(clock - zone.offsetAt(clock)), zone);
  const offset = parseOffset(parts.offset);
  return new Time(clock - offset, new Zone(formatOffset(offset), () => offset));
}

/** Undefined for a day or an hour that does not exist. */
function clockOf(parts: Partial<Record<Part, string>>): number | undefined {
  const { year = "0000", month = "1", day = "1", hour = "0", minute = "0", second = "0", half } = parts;
  const century = Number(year) < 69 ? "20" : "19";
  const monthNumber =
    Number(month) || MONTHS.findIndex((name) => name.toLowerCase().startsWith(month.toLowerCase())) + 1;
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === "PM" ? 12 : 0) : Number(hour);
  const date = `${year.padStart(4, century)}-${pad(monthNumber)}-${pad(Number(day))}`;
  const clock = new Date(`${date}T${pad(hours)}:${pad(Number(minute))}Z`);
  const exists = clock.getUTCDate() === Number(day) && Number(second) < 60;
  return exists ? clock.getTime() + Math.round(Number(second) * 1000) : undefined;
}
