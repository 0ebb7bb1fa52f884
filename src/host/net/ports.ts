import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const RETRY_MS = 25;

/** Connects to a Unix socket, once something listens there. */
export async function dial(path: string, signal: AbortSignal): Promise<Socket> {
  for (;;) {
    const link = connect(path);
    try {
      await once(link, "connect");
      return link;
    } catch {
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}
