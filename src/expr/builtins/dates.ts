import { DAY, didYouMean, HOUR, MINUTE, parseDuration, SECOND } from "../../core/index.js";
import type { Args, ExprFunction } from "../args.js";
import { ValueError } from "../errors.js";
import { usualName } from "../habits.js";
import { Duration, Time, UTC, Zone, zoneNamed } from "../time.js";
import { formatTime, parseTime } from "../time-layout.js";
import { typeOf } from "../values.js";

const LAYOUTS = [
  "2006-01-02",
  "15:04:05",
  "2006-01-02 15:04:05",
  "2006-01-02T15:04:05Z07:00",
  "02 Jan 06 15:04 MST",
  "Monday, 02-Jan-06 15:04:05 MST",
  "Mon, 02 Jan 2006 15:04:05 MST",
];
const EXAMPLE = "2 January 2006 at 15:04:05";
/** Those of strftime and of Java, which would come out as they are. */
const OTHER_LAYOUT = /%[YymdHMS]|\b(YYYY|yyyy|MM|DD|dd|HH|mm)\b|YYYYMM|yyyyMM/;
const STEPS_FOR_A_ZONE = 1000;
const STEPS_FOR_A_LAYOUT_CHARACTER = 4;

function zoneAt(args: Args, index: number): Zone {
  args.budget.spend(STEPS_FOR_A_ZONE);
  const zone = args.any(index);
  return zone instanceof Zone ? zone : zoneNamed(args.text(index));
}

function layoutAt(args: Args, index: number): string {
  const layout = args.text(index);
  args.budget.spend(layout.length * STEPS_FOR_A_LAYOUT_CHARACTER);
  if (OTHER_LAYOUT.test(layout))
    throw new ValueError(`A layout shows how ${EXAMPLE} would be written. Write one such as "02/01/2006 15:04".`);
  return layout;
}

function msAt(args: Args, type: typeof Time | typeof Duration): number {
  const value = args.any(0);
  return value instanceof type ? value.ms : args.refuse(0, type === Time ? "a date" : "a duration");
}

function date(args: Args): Time {
  const text = args.text(0);
  const zone = args.any(2) === null ? UTC : zoneAt(args, 2);
  for (const layout of args.any(1) === null ? LAYOUTS : [layoutAt(args, 1)]) {
    args.budget.spend(layout.length);
    const time = parseTime(text, layout, zone);
    if (time) return time;
  }
  throw new ValueError(
    `Cannot read ${JSON.stringify(text.slice(0, 40))} as a date. Give its layout as argument 2, which shows how ${EXAMPLE} would be written, such as "02/01/2006".`,
  );
}

function duration(args: Args): Duration {
  return new Duration(parseDuration(args.text(0)) ?? args.refuse(0, 'a duration such as "1h30m"'));
}

function addDate(time: Time, args: Args): Time {
  const { clock } = time;
  const [year, month, day] = [clock.getUTCFullYear(), clock.getUTCMonth(), clock.getUTCDate()];
  clock.setUTCFullYear(year + args.integer(0), month + args.integer(1), day + args.integer(2));
  const guess = new Time(clock.getTime() - time.offset, time.zone);
  return new Time(clock.getTime() - guess.offset, time.zone);
}

const TIME_METHODS: Record<string, (time: Time, args: Args) => unknown> = {
  Year: ({ clock }) => clock.getUTCFullYear(),
  Month: ({ clock }) => clock.getUTCMonth() + 1,
  Day: ({ clock }) => clock.getUTCDate(),
  Hour: ({ clock }) => clock.getUTCHours(),
  Minute: ({ clock }) => clock.getUTCMinutes(),
  Second: ({ clock }) => clock.getUTCSeconds(),
  Weekday: ({ clock }) => clock.getUTCDay(),
  YearDay: ({ clock }) => (clock.getTime() - new Date(clock).setUTCMonth(0, 0)) / DAY,
  Unix: ({ ms }) => Math.floor(ms / SECOND),
  UnixMilli: ({ ms }) => Math.floor(ms),
  Format: (time, args) => formatTime(time, layoutAt(args, 0)),
  String: (time) => time.toString(),
  UTC: ({ ms }) => new Time(ms),
  In: ({ ms }, args) => new Time(ms, zoneAt(args, 0)),
  Add: ({ ms, zone }, args) => new Time(ms + msAt(args, Duration), zone),
  AddDate: addDate,
  Sub: ({ ms }, args) => new Duration(ms - msAt(args, Time)),
  Before: ({ ms }, args) => ms < msAt(args, Time),
  After: ({ ms }, args) => ms > msAt(args, Time),
  Equal: ({ ms }, args) => ms === msAt(args, Time),
};

const DURATION_METHODS: Record<string, (duration: Duration) => unknown> = {
  Hours: ({ ms }) => ms / HOUR,
  Minutes: ({ ms }) => ms / MINUTE,
  Seconds: ({ ms }) => ms / SECOND,
  Milliseconds: ({ ms }) => Math.trunc(ms),
  String: (duration) => duration.toString(),
};

/** Dates and durations are the only values with methods. */
export function callMethod(target: unknown, name: string, args: Args): unknown {
  if (target instanceof Time && Object.hasOwn(TIME_METHODS, name)) return TIME_METHODS[name]?.(target, args);
  if (target instanceof Duration && Object.hasOwn(DURATION_METHODS, name)) return DURATION_METHODS[name]?.(target);
  const instead = ` Call a function instead, as in ${usualName(name) ?? "upper"}(value).`;
  const hint =
    target instanceof Time ? didYouMean(name, Object.keys(TIME_METHODS)) : target instanceof Duration ? "" : instead;
  throw new ValueError(`A value of type ${typeOf(target)} has no method ${name}.${hint}`);
}

export const DATE_FUNCTIONS: Record<string, ExprFunction> = {
  now: () => new Time(Date.now()),
  date,
  duration,
  timezone: (args) => zoneAt(args, 0),
};
