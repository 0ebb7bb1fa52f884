// Which TCP ports of a network are listening, and who holds a connection, as Linux's /proc tells it.

import { readdirSync, readlinkSync, readSync } from "node:fs";
import { attempt } from "../../../core/index.js";
import { markedProcesses } from "../../processes/tree.js";

export const SOCKET_TABLES = ["net/sockstat", "net/sockstat6", "net/tcp", "net/tcp6"];
const LISTENING = "0A";
/** Reading a table takes milliseconds, so it is read again only when the count of sockets has changed, or after this. */
const MAX_AGE_MS = 1000;
/** 127.0.0.1, ::1, the former as IPv6, and "any", in the table's byte order. */
const ON_LOOPBACK = /^(0100007F|0{24}01000000|0{16}FFFF00000100007F|0+)$/;

export interface SocketTables {
  /** The ports that `localhost` reaches. */
  listening(): Set<number>;
  /** The mark of the command that holds the connection from this port. */
  markOf(port: number): string | undefined;
}

/** Takes descriptors of the files in `SOCKET_TABLES`. */
export function createSocketTables(descriptors: number[]): SocketTables {
  const [counters, tables] = [descriptors.slice(0, 2), descriptors.slice(2)];
  let known = { counts: "", at: 0, ports: new Set<number>() };

  function sockets(): { address: string; port: number; state?: string; inode?: string }[] {
    const rows = tables.flatMap((table) => readAll(table).split("\n").slice(1, -1));
    return rows.map((row) => {
      const [, local = "", , state, , , , , , inode] = row.trim().split(/\s+/);
      const [address = "", port = ""] = local.split(":");
      return { address, port: Number.parseInt(port, 16), state, inode };
    });
  }

  return {
    listening() {
      const counts = counters.map((counter) => /TCP6?: inuse (\d+)/.exec(readAll(counter))?.[1]).join();
      if (counts !== known.counts || performance.now() - known.at > MAX_AGE_MS) {
        const open = sockets().filter(({ state, address }) => state === LISTENING && ON_LOOPBACK.test(address));
        known = { counts, at: performance.now(), ports: new Set(open.map(({ port }) => port)) };
      }
      return known.ports;
    },

    markOf(port) {
      const links = sockets().flatMap((socket) => (socket.port === port ? `socket:[${socket.inode}]` : []));
      return markedProcesses()
        .find(({ pid }) => linksOf(pid).some((link) => links.includes(link)))
        ?.marks.at(-1);
    },
  };
}

function readAll(descriptor: number): string {
  const buffer = Buffer.allocUnsafe(16_384);
  let text = "";
  for (let size = -1; size !== 0; text += buffer.toString("latin1", 0, size)) {
    size = readSync(descriptor, buffer, 0, buffer.length, text.length);
  }
  return text;
}

function linksOf(pid: number): string[] {
  return attempt(() => readdirSync(`/proc/${pid}/fd`).map((name) => readlinkSync(`/proc/${pid}/fd/${name}`))) ?? [];
}
