// A network namespace that has only loopback. Open descriptors keep it alive, so it costs no process.

import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";
import type { Server, Socket } from "node:net";
import type { Readable } from "node:stream";
import { createSocketTables, SOCKET_TABLES, type SocketTables } from "./socket-tables.js";

/** In the order in which a process gets their descriptors. */
const FILES = ["ns/user", "ns/net", ...SOCKET_TABLES];
export const DESCRIPTOR_COUNT = FILES.length;
const SETUP = "echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start; echo up; read -r _";
/** Node can hand a socket to another process, and the socket stays in the namespace where it was made. */
const MAKER = `
const net = require("node:net");
process.on("message", ({ id, listen, connect }) => {
  const made = listen ? net.createServer().listen(listen) : net.connect(connect).pause();
  made.on("error", () => process.send({ id }));
  made.on(listen ? "listening" : "connect", () => process.send({ id, port: made.address().port }, made, () => listen && made.close()));
}).on("disconnect", () => process.exit());`;

export interface Namespace {
  nsenter: string;
  descriptors: number[];
}

/** Undefined where the system does not allow one. */
export async function makeNamespace(bwrap: string, nsenter: string): Promise<Namespace | undefined> {
  const asUser = process.getuid?.() === 0 ? [] : ["--unshare-user", "--cap-add", "CAP_NET_ADMIN"];
  const args = ["--dev-bind", "/", "/", "--unshare-net", ...asUser, "--info-fd", "3", "--", "/bin/sh", "-c", SETUP];
  const child = spawn(bwrap, args, { cwd: "/", env: {}, stdio: ["pipe", "pipe", "ignore", "pipe"] }).on(
    "error",
    () => {},
  );
  const firstOf = (stream: Readable): Promise<unknown> =>
    new Promise((resolve) => stream.once("data", resolve).once("close", resolve));
  const [isUp, facts] = await Promise.all([child.stdio[1], child.stdio[3]].map((each) => firstOf(each as Readable)));
  const pid = /"child-pid": (\d+)/.exec(String(facts))?.[1];
  // A kernel without IPv6 has no tables for it.
  const open = (name: string): number =>
    openSync(existsSync(`/proc/${pid}/${name}`) ? `/proc/${pid}/${name}` : "/dev/null", "r");
  try {
    return isUp && pid ? { nsenter, descriptors: FILES.map(open) } : undefined;
  } catch {
    return undefined;
  } finally {
    child.stdin?.destroy();
  }
}

export function closeNamespace({ descriptors }: Namespace): void {
  for (const descriptor of descriptors) closeSync(descriptor);
}

/** The words to put before a program, for it to run in the namespace. */
export function entering({ nsenter, descriptors }: Namespace): string[] {
  const [user, net] = descriptors.map((descriptor) => `/proc/${process.pid}/fd/${descriptor}`);
  return [
    nsenter,
    ...(process.getuid?.() === 0 ? [] : [`--user=${user}`, "--preserve-credentials"]),
    `--net=${net}`,
    "--",
  ];
}

export function tablesOf({ descriptors }: Namespace): SocketTables {
  return createSocketTables(descriptors.slice(-SOCKET_TABLES.length));
}

/** Makes sockets inside the namespace. Each function gives undefined where that fails. */
export interface SocketMaker {
  listen(host: string, port: number): Promise<Server | undefined>;
  connect(host: string, port: number): Promise<Socket | undefined>;
  close(): void;
}

export function startSocketMaker(namespace: Namespace): SocketMaker {
  const [program = "", ...args] = [...entering(namespace), process.execPath, "--jitless", "--eval", MAKER];
  const child: ChildProcess = spawn(program, args, {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const waiting = new Map<number, (made?: never) => void>();
  let count = 0;
  child.on("message", ({ id }: { id: number }, made) => {
    waiting.get(id)?.(made as never);
    waiting.delete(id);
  });
  for (const event of ["error", "exit"]) {
    child.on(event, () => {
      for (const resolve of waiting.values()) resolve();
    });
  }

  function make<Made>(request: object): Promise<Made | undefined> {
    return new Promise((resolve) => {
      waiting.set(++count, resolve);
      child.send({ id: count, ...request }, (error) => error && resolve(undefined));
    });
  }
  return {
    listen: (host, port) => make({ listen: { host, port } }),
    connect: (host, port) => make({ connect: { host, port } }),
    close: () => child.connected && child.disconnect(),
  };
}
