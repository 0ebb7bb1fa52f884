import { messageOf } from "../../../core/index.js";
import type { Reply } from "./worker.js";

/** The worker's side of `startWorker`. */
export function serve<Request, Value>(answer: (request: Request) => Value | Promise<Value>): void {
  const send = (reply: Reply<Value | undefined>): unknown => process.send?.(reply);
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
