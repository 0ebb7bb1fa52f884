import { ValueError } from "./errors.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** The longest that a timer can wait. */
export const MAX_WAIT = 2 ** 31 - 1;

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const DURATION_PART = /(\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})(ns|us|µs|ms|s|m|h)/gy;

/** The milliseconds of a duration in Go's syntax, such as `1h30m`. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0;
  let ms = 0;
  let read = 0;
  for (const [part, amount, unit = ""] of unsigned.matchAll(DURATION_PART)) {
    ms += Number(amount) * (UNITS[unit] ?? 0);
    read += part.length;
  }
  if (read === 0 || read < unsigned.length) return undefined;
  return text.startsWith("-") ? -ms : ms;
}

/** The milliseconds of a duration such as `1m30s`. A bare number is seconds. */
export function millisecondsOf(text: string): number | undefined {
  const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * SECOND : parseDuration(text);
  return ms === undefined || ms < 0 || ms > MAX_WAIT ? undefined : ms;
}

export class Duration {
  constructor(readonly ms: number) {}

  toString(): string {
    const sign = this.ms < 0 ? "-" : "";
    const ms = Math.abs(this.ms);
    if (ms > 0 && ms < SECOND) return `${sign}${ms}ms`;
    const hours = ms >= HOUR ? `${Math.floor(ms / HOUR)}h` : "";
    const minutes = ms >= MINUTE ? `${Math.floor((ms % HOUR) / MINUTE)}m` : "";
    return `${sign}${hours}${minutes}${(ms % MINUTE) / SECOND}s`;
  }

  toJSON(): string {
    return this.toString();
  }
}

export class Zone {
  constructor(
    readonly name: string,
    /** Milliseconds ahead of UTC at an instant. */
    readonly offsetAt: (ms: number) => number,
  ) {}

  toString(): string {
    return this.name;
  }

  toJSON(): string {
    return this.name;
  }
}

export const UTC = new Zone("UTC", () => 0);

export function formatOffset(offset: number): string {
  return (offset < 0 ? "-" : "+") + new Date(Math.abs(offset)).toISOString().slice(11, 16);
}

/** Reads the end of a text such as `+01:00` or `GMT-0500`. Without one, the offset is 0. */
export function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

export function zoneNamed(name: string): Zone {
  try {
    const format = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
    return new Zone(name, (ms) => parseOffset(format.format(ms)));
  } catch {
    throw new ValueError(`Unknown time zone ${JSON.stringify(name)}. Use a name such as Europe/Zurich.`);
  }
}

export class Time {
  readonly offset: number;

  constructor(
    readonly ms: number,
    readonly zone: Zone = UTC,
  ) {
    if (!(Math.abs(ms) < 8e15)) throw new ValueError("The date is out of range.");
    this.offset = zone.offsetAt(ms);
  }

  /** A Date whose UTC fields read as the clock does in this time's zone. */
  get clock(): Date {
    return new Date(this.ms + this.offset);
  }

  toString(): string {
    return this.clock.toISOString().replace(/(\.000)?Z$/, "") + (this.offset === 0 ? "Z" : formatOffset(this.offset));
  }

  toJSON(): string {
    return this.toString();
  }
}
