// The way out of the commands' private network, and the way in to their servers. It starts with the first connection or
// job, and outlives Handloom for as long as a job does.

import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type HostOpening, lazy, ToolError } from "../../../core/index.js";
import { guard, openedBy } from "../../net/guard.js";
import { createProxy, splice } from "../../net/guard-proxy.js";
import { type HostPort, hostPortOf } from "../../net/hosts.js";
import { createNetworkPolicy, type PolicySnapshot } from "../../net/policy.js";
import { proxyFor } from "../../net/proxy.js";
import { liveMarks } from "../../processes/tree.js";
import type { ConnectionQuestion, ConnectionVerdict, ToGateway } from "./messages.js";
import { DESCRIPTOR_COUNT, type Namespace, startSocketMaker, tablesOf } from "./namespace.js";
import { isPublished, portsFile } from "./published.js";
import { noteInJobLog, refusalUnasked, standingOpening } from "./questions.js";

const POLL_MS = 100;
const JOBS_POLL_MS = 1000;
/** After stdio and the channel. */
const FIRST_DESCRIPTOR = 4;

process.once("message", (message: ToGateway) => message.type === "start" && serve(message));

function serve({ settings, mark, nsenter }: ToGateway & { type: "start" }): void {
  const descriptors = Array.from({ length: DESCRIPTOR_COUNT }, (_, index) => FIRST_DESCRIPTOR + index);
  const namespace = nsenter ? { nsenter, descriptors } : undefined;
  const listeners = new Map<Server, number | undefined>();
  const jobs = new Set<string>();
  const waiting = new Map<number, (verdict?: ConnectionVerdict) => void>();
  let snapshot: PolicySnapshot = { approved: [], ruled: [] };
  let questions = 0;

  const policy = createNetworkPolicy({
    settings,
    ruled: () => snapshot.ruled,
    approvals: { values: async () => snapshot.approved, set: async () => {} },
    isOwnPort: async (port) => isPublished(port, settings),
  });

  /** Once Handloom has gone nobody can be asked, and a refusal goes to the job's log. */
  async function judgeAlone(target: HostPort, clientPort: number): Promise<ConnectionVerdict> {
    const opening = await standingOpening(policy, target);
    if (opening) return { opening };
    const reason = refusalUnasked(target);
    noteInJobLog(settings, namespace && tablesOf(namespace).markOf(clientPort), reason);
    return { reason };
  }

  async function permit(target: HostPort, { remotePort: clientPort = 0 }: Socket): Promise<HostOpening> {
    const answered = await new Promise<ConnectionVerdict | undefined>((resolve) => {
      waiting.set(++questions, resolve);
      process.send?.(
        { id: questions, target, clientPort } satisfies ConnectionQuestion,
        (error: Error | null) => error && resolve(undefined),
      );
    });
    const { opening, reason } = answered ?? (await judgeAlone(target, clientPort));
    if (!opening) throw new ToolError(reason);
    return opening;
  }

  const proxy = createProxy({
    env: settings.env,
    // The name is judged before it is looked up, since a lookup can carry data too.
    async admit(url, client) {
      const target = hostPortOf(url);
      const mayUse = openedBy(await permit(target, client), target);
      const here = { host: "localhost", port: target.port };
      return guard(
        url,
        Boolean(proxyFor(url, settings.env)),
        async (kind) => (await mayUse(kind)) || (kind === "loopback" && Boolean(await permit(here, client))),
      );
    },
  });
  const take = (socket: Socket, mirrors?: number): unknown => {
    socket.allowHalfOpen = true;
    return mirrors ? proxy.forward(socket, `https://localhost:${mirrors}`) : proxy.accept(socket);
  };

  const isOurs = (port: number): boolean =>
    [...listeners.keys()].some((server) => (server.address() as AddressInfo | null)?.port === port);
  const publishing = lazy(() => namespace && publish(namespace, portsFile(settings, mark), isOurs));

  process.on("message", (message: ToGateway, handle) => {
    if (message.type === "connection" && handle) take(handle as Socket, message.mirrors);
    if (message.type === "listener")
      listeners.set(
        (handle as Server).on("connection", (socket) => take(socket, message.mirrors)),
        message.mirrors,
      );
    if (message.type === "policy") snapshot = message;
    if (message.type === "verdict") {
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    }
    if (message.type === "unlisten") {
      for (const [server, port] of listeners) if (port === message.mirrors && listeners.delete(server)) server.close();
    }
    if (message.type === "publish") {
      if (message.job) jobs.add(message.job);
      publishing();
    }
  });

  process.once("disconnect", async () => {
    for (const resolve of waiting.values()) resolve();
    while ([...liveMarks()].some((each) => jobs.has(each))) await sleep(JOBS_POLL_MS);
    rmSync(portsFile(settings, mark), { force: true });
    process.exit();
  });
  // One broken connection must not take the network from every job.
  process.on("uncaughtException", () => {});
}

/** Gives each server inside the same port on this machine's loopback, and lists those ports in `file`. */
function publish(namespace: Namespace, file: string, isOurs: (port: number) => boolean): NodeJS.Timeout {
  const tables = tablesOf(namespace);
  const maker = lazy(() => startSocketMaker(namespace));
  const published = new Map<number, Server[]>();

  async function passIn(client: Socket, port: number): Promise<void> {
    client.on("error", () => {});
    const server = (await maker().connect("127.0.0.1", port)) ?? (await maker().connect("::1", port));
    if (server) await splice(client, server);
    else client.resetAndDestroy();
  }

  function record(): void {
    // A port that something else took first is not a command's.
    const ports = [...published].flatMap(([port, [server]]) => (server?.listening ? port : []));
    if (ports.length === 0) {
      // The user may be deleting the folder, now that the last server has ended.
      rmSync(file, { force: true });
      return;
    }
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}-draft`, JSON.stringify(ports));
    renameSync(`${file}-draft`, file);
  }

  return setInterval(() => {
    const inside = tables.listening();
    let hasClosed = false;
    for (const [port, servers] of published) {
      if (inside.has(port) && servers[0]?.listening) continue;
      if (servers[0]?.listening) hasClosed = true;
      published.delete(port);
      for (const server of servers) server.close();
    }
    if (hasClosed) record();
    for (const port of [...inside].filter((each) => !published.has(each) && !isOurs(each))) {
      const open = (host: string): Server =>
        createServer({ pauseOnConnect: true }, (client) => passIn(client, port))
          .on("error", () => {})
          .listen(port, host, record);
      published.set(port, ["127.0.0.1", "::1"].map(open));
    }
  }, POLL_MS);
}
