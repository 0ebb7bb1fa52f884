import { SECOND } from "../../../core/index.js";
import { logLine, startRunWorker } from "../../../features/runs/index.js";
import { fireDue } from "../../../features/schedules/index.js";
import { performJob } from "../../../runtime/jobs.js";
import { type Flags, parseCount, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { complain, print, showNotice } from "../output.js";

const CHECK_IN_MS = 15 * SECOND;

export function run(flags: Flags & { concurrency?: string }): Promise<number> {
  const concurrency = parseCount("--concurrency", flags.concurrency ?? "4");
  return withRuntime(toOptions(flags), async (runtime) => {
    const { host } = runtime;
    const { redact } = host.secrets;
    const { queue, schedules } = await host.store.runs();
    const stopping = stopSignal();
    let checkedInAt = 0;

    async function tick(): Promise<void> {
      if (Date.now() - checkedInAt > CHECK_IN_MS) {
        await schedules.checkIn();
        checkedInAt = Date.now();
      }
      await fireDue(host, print);
    }

    print(
      `Working on the runs ${host.store.sharedAt ? `of ${host.project()} at ${host.store.sharedAt}` : `in ${host.settings.home}`}`,
    );
    await startRunWorker({
      concurrency,
      stopping,
      tick,
      take: queue.next,
      work: async (lease) =>
        print(redact(logLine((await performJob(runtime, lease, { stopping, emit: showNotice })).run))),
      warn: (text) => complain(redact(text)),
    }).done;
    // Its entry ends by itself within a minute.
    await schedules.checkOut().catch(() => {});
    return 0;
  });
}
