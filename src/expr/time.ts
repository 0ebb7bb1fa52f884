import { HOUR, MINUTE, SECOND } from "../core/index.js";
import { ValueError } from "./errors.js";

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
