import { expect, test } from "vitest";
import { startRunWorker } from "./worker.js";

test("a worker with a long queue of quick runs still hears that it should stop", async () => {
  const stopping = new AbortController();
  let left = 10_000;
  const lease = { id: "a", close() {} };
  setImmediate(() => stopping.abort());
  await startRunWorker({
    concurrency: 8,
    stopping: stopping.signal,
    take: async () => (left-- > 0 ? (lease as never) : undefined),
    work: async () => {},
    warn: expect.unreachable,
  }).done;
  expect(left).toBeGreaterThan(9990);
});
