import { Worker as Thread } from "node:worker_threads";
import { messageOf } from "../../core/errors.js";
import type { Reply } from "./worker.js";

/** A worker in an endless loop cannot notice that its parent was killed, so a thread watches for it. */
const WATCHDOG = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 500)`;

/** The worker's side of `startWorker`. */
export function serve<Request, Value>(answer: (request: Request) => Value | Promise<Value>): void {
  const send = (reply: Reply<Value | undefined>): unknown => process.send?.(reply);
  new Thread(WATCHDOG, { eval: true }).unref();
  process.on("message", async ({ request }: { request: Request }) => {
    try {
      send({ value: await answer(request) });
    } catch (error) {
      send({ error: messageOf(error) });
    }
  });
  // The first message says that it is ready.
  send({ value: undefined });
}
