import { MINUTE } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { RunLabel } from "../runs/index.js";
import { isOutdated, OUTDATED, type ScheduleBody } from "./schedules.js";
import { nextFiring } from "./times.js";

/** A firing that is later than this was missed. */
const LATE_MS = MINUTE;

/**
 * Queues a run for each schedule that is due. Every worker may do so at once, or die halfway: a firing's run has a key
 * by which the queue takes it once, and only then does the schedule move on.
 */
export async function fireDue({ store }: Host, log: (line: string) => void): Promise<void> {
  const { schedules, queue } = await store.runs();
  const now = Date.now();
  for (const stored of await schedules.list(now)) {
    const { id, nextAt } = stored;
    const body: ScheduleBody = JSON.parse(stored.body);
    const { workflow = body.name, folder, input = body.prompt, job } = body;
    const [group, key, started_at] = [`schedule ${id}`, `${id} ${nextAt}`, new Date(now).toISOString()];

    const isMissed =
      body.missed === "skip" && (nextFiring(body, Math.max(now - LATE_MS, Number(nextAt) - 1)) ?? Infinity) > now;
    const earlier =
      body.overlap === "skip" && (await queue.unfinished({ group, limit: 2 })).find((run) => run.key !== key);
    const reason = isMissed ? "no worker was there in time" : earlier && `run ${earlier.id} has not ended`;

    const label = JSON.stringify({
      workflow,
      origin: "schedule",
      schedule: id,
      folder,
      started_at,
      input,
    } satisfies RunLabel);
    const run = reason ? undefined : await queue.add({ workflow, job, label, group, key });
    const isFirst = await schedules.advance(stored, nextFiring(body, now), run);
    if (isFirst && run && isOutdated(job)) log(`${started_at} schedule=${id} warning="${OUTDATED}"`);
    if (isFirst && reason) log(`${started_at} schedule=${id} status=skipped reason="${reason}"`);
  }
}
