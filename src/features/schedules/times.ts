import { Cron } from "croner";
import { messageOf, UsageError } from "../../core/index.js";

export interface Timing {
  expression: string;
  timezone: string;
}

/** The first firing after a time. Null if there is none. */
export function nextFiring({ expression, timezone }: Timing, after: number): number | null {
  return new Cron(expression, { timezone }).nextRun(new Date(after))?.getTime() ?? null;
}

/** Without a zone it takes this machine's, so that a worker elsewhere fires at the same moment. */
export function checkTiming(written: string, zone?: string): Timing {
  const expression = written.trim().split(/\s+/).join(" ");
  const refuse = (reason: string): UsageError =>
    new UsageError(
      `"${written}" is not a schedule: ${reason}. Write five fields, such as "0 9 * * 1-5", or six with seconds first.`,
    );
  const fields = expression.split(" ").length;
  if (!expression.startsWith("@") && fields !== 5 && fields !== 6) throw refuse("the number of fields is wrong");
  const timing = { expression, timezone: checkZone(zone) };
  let next: number | null;
  try {
    next = nextFiring(timing, Date.now());
  } catch (error) {
    throw refuse(messageOf(error).replace(/^CronPattern: |\.$/g, ""));
  }
  if (next === null) throw refuse("that time never comes");
  return timing;
}

function checkZone(timeZone?: string): string {
  try {
    const { timeZone: known } = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions();
    return timeZone ?? known ?? "UTC";
  } catch {
    throw new UsageError(`${timeZone} is not a time zone. Name one such as Europe/Berlin or UTC.`);
  }
}
