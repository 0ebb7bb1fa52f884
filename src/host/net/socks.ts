// The server's side of SOCKS5 (RFC 1928), as far as CONNECT with no login goes.
import { once } from "node:events";
import type { Socket } from "node:net";

export const SOCKS_VERSION = 5;
const CONNECT = 1;
const [IPV4, NAME] = [1, 3];
const REPLIES = { granted: 0, "not allowed": 2, unreachable: 4, unsupported: 7 };

/** Gives `host:port`. */
export async function readSocksRequest(client: Socket): Promise<string> {
  const byte = async (): Promise<number> => (await readBytes(client, 1)).readUInt8();
  await byte();
  await readBytes(client, await byte());
  client.write(Buffer.from([SOCKS_VERSION, 0]));

  const [, command, , kind] = await readBytes(client, 4);
  const address = await readBytes(client, kind === NAME ? await byte() : kind === IPV4 ? 4 : 16);
  const port = (await readBytes(client, 2)).readUInt16BE();
  const ipv6 = (): string => `[${address.toString("hex").match(/.{4}/g)?.join(":")}]`;
  const host = kind === NAME ? address.toString() : kind === IPV4 ? address.join(".") : ipv6();
  if (command === CONNECT && !/[/?#@\\]/.test(host))
    return `${kind === NAME && host.includes(":") ? `[${host}]` : host}:${port}`;
  client.end(socksReply("unsupported"));
  throw new Error("not a SOCKS request to connect");
}

export function socksReply(reply: keyof typeof REPLIES): Buffer {
  return Buffer.from([SOCKS_VERSION, REPLIES[reply], 0, IPV4, 0, 0, 0, 0, 0, 0]);
}

export async function readBytes(socket: Socket, count: number): Promise<Buffer> {
  for (;;) {
    const bytes: Buffer | null = socket.read(count);
    if (bytes?.length === count) return bytes;
    if (count === 0 || bytes || socket.readableEnded) throw new Error("the client left");
    const left = new AbortController();
    await Promise.race(["readable", "end"].map((event) => once(socket, event, left))).finally(() => left.abort());
  }
}
