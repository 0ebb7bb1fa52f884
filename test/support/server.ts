import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** Starts an HTTP server on loopback for one test, and gives its origin. */
export async function serve(handler) {
  // On a busy machine, closing an idle connection races with the next request on it.
  const server = createServer({ keepAliveTimeout: 0 }, handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
