// The private network that a workspace's commands share. Handloom holds its listeners, and starts the gateway that
// serves them only when something connects.

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createQueue, lazy, messageOf, ToolError, workerFile } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import type { NetworkPolicy } from "../../net/policy.js";
import type { Programs } from "../../processes/programs.js";
import { newMark } from "../../processes/tree.js";
import type { NetworkEntry } from "../sandbox/areas.js";
import { portsOnMac } from "./mac-ports.js";
import type { ConnectionQuestion, ToGateway } from "./messages.js";
import { closeNamespace, entering, makeNamespace, type Namespace, startSocketMaker, tablesOf } from "./namespace.js";
import { isPublished, portsFile, portsIn } from "./published.js";
import type { Questions } from "./questions.js";
import { createSocketTables, SOCKET_TABLES, type SocketTables } from "./socket-tables.js";

const PUBLISH_WAIT_MS = 2000;
const NO_NETWORK =
  "Commands have no network, since none could be made for them. Install nsenter (util-linux), or set [sandbox] network = true.";

export interface PrivateNetwork {
  /** Brings it up to date with this machine's services. Rejects if there can be no such network. */
  enter(): Promise<NetworkEntry>;
  /** Undefined until `enter` has made it. */
  current(): NetworkEntry | undefined;
  /** Opens the commands' servers to this machine, also after Handloom ends if `job` still runs. */
  publish(job?: string): Promise<void>;
  /** Whether a command serves this port. It is then published by the time that this resolves. */
  serves(port: number): Promise<boolean>;
  close(): Promise<void>;
}

export function createPrivateNetwork(
  settings: Settings,
  programs: Programs,
  { decide }: Questions,
  policy: () => Promise<NetworkPolicy>,
): PrivateNetwork {
  const mark = newMark();
  const inTurn = createQueue();
  /** Those that the gateway does not have yet, each with the port that it mirrors. */
  const held = new Map<Server, number | undefined>();
  const mirrored = new Set<number>();
  const machine = lazy(() =>
    SOCKET_TABLES.map((name) => openSync(existsSync(`/proc/${name}`) ? `/proc/${name}` : "/dev/null", "r")),
  );
  const machineTables = lazy(() => createSocketTables(machine()));
  let namespace: Namespace | undefined;
  let inside: SocketTables | undefined;
  let entry: NetworkEntry | undefined;
  let unsent = 0;

  const gateway = lazy((): ChildProcess => {
    const child = fork(workerFile("gateway"), {
      cwd: "/",
      env: { [mark]: "1", NODE_EXTRA_CA_CERTS: settings.env.NODE_EXTRA_CA_CERTS },
      execArgv: [],
      detached: true,
      stdio: ["ignore", "ignore", "ignore", "ipc", ...(namespace?.descriptors ?? [])],
    });
    child
      .on("error", () => {})
      .on("message", answer)
      .unref();
    child.channel?.unref();
    child.send({ type: "start", settings, mark, nsenter: namespace?.nsenter } satisfies ToGateway);
    return child;
  });

  async function tell(message: ToGateway, handle?: Server | Socket): Promise<void> {
    const child = gateway();
    // Nothing else may be keeping this process alive while the message goes.
    child.channel?.ref();
    unsent++;
    await new Promise((resolve) => child.send(message, handle as Socket, resolve));
    if (--unsent === 0) child.channel?.unref();
  }

  async function answer({ id, target, clientPort }: ConnectionQuestion): Promise<void> {
    const verdict = await decide(target, () => inside?.markOf(clientPort)).catch((error) => ({
      reason: messageOf(error),
    }));
    await tell({ type: "verdict", id, ...verdict });
  }

  function handOver(): void {
    for (const [server, mirrors] of held) void tell({ type: "listener", mirrors }, server).then(() => server.close());
    held.clear();
  }

  function hold(server: Server, mirrors?: number): void {
    // What this process read of a connection would be lost to the gateway.
    Object.assign(server, { pauseOnConnect: true }).unref();
    server.on("connection", (socket) => {
      void tell({ type: "connection", mirrors }, socket);
      handOver();
    });
    held.set(server, mirrors);
    if (gateway.made) handOver();
  }

  /** A port of this machine is taken inside too, by a listener that passes connections on if the policy lets it. */
  async function enterNamespace(): Promise<NetworkEntry> {
    const [bwrap, nsenter] = [programs.findBasic("bwrap"), programs.findBasic("nsenter")];
    namespace ??= bwrap && nsenter ? await makeNamespace(bwrap, nsenter) : undefined;
    if (!namespace) throw new ToolError(NO_NETWORK);
    inside ??= tablesOf(namespace);
    const own = gateway.made ? portsIn(portsFile(settings, mark)) : [];
    const wanted = [...machineTables().listening()].filter((port) => !own.includes(port));

    for (const port of [...mirrored].filter((each) => !wanted.includes(each))) {
      mirrored.delete(port);
      for (const [server, mirrors] of held) if (mirrors === port && held.delete(server)) server.close();
      if (gateway.made) await tell({ type: "unlisten", mirrors: port });
    }
    const fresh = wanted.filter((port) => !mirrored.has(port) && !(entry && inside?.listening().has(port)));
    if (entry && fresh.length === 0) return entry;

    const maker = startSocketMaker(namespace);
    const mirror = async (host: string, port: number): Promise<void> => {
      const server = await maker.listen(host, port);
      if (server) hold(server, port);
      mirrored.add(port);
    };
    try {
      await Promise.all(fresh.flatMap((port) => [mirror("127.0.0.1", port), mirror("::1", port)]));
      return entry ?? withProxy(await maker.listen("127.0.0.1", 0), entering(namespace));
    } finally {
      maker.close();
    }
  }

  async function enterOnMac(): Promise<NetworkEntry> {
    const listen = (server: Server): Promise<Server> =>
      once(server.listen(0, "127.0.0.1"), "listening").then(() => server);
    const made = entry ?? withProxy(await listen(createServer()), []);
    const [rules, { services }] = await Promise.all([policy(), portsOnMac()]);
    const areOpen = await Promise.all(
      services.map((port) => port === made.proxyPort || rules.opening({ host: "localhost", port })),
    );
    return { ...made, closedPorts: services.filter((_, index) => !areOpen[index]) };
  }

  function withProxy(server: Server | undefined, prefix: string[]): NetworkEntry {
    if (!server) throw new ToolError(NO_NETWORK);
    const { port } = server.address() as AddressInfo;
    hold(server);
    return { proxyPort: port, prefix, closedPorts: [] };
  }

  async function publish(job?: string): Promise<void> {
    if (!entry) return;
    void tell({ type: "publish", job });
    handOver();
    await tell({ type: "policy", ...(await (await policy()).snapshot()) });
  }

  return {
    enter: () =>
      inTurn(async () => {
        entry = await (process.platform === "darwin" ? enterOnMac() : enterNamespace());
        return entry;
      }),
    current: () => entry,
    publish,

    async serves(port) {
      if (process.platform === "darwin") return (await portsOnMac()).own.includes(port);
      if (isPublished(port, settings)) return true;
      if (mirrored.has(port) || port === entry?.proxyPort || !inside?.listening().has(port)) return false;
      await publish();
      for (let waited = 0; waited < PUBLISH_WAIT_MS && !isPublished(port, settings); waited += 20) await sleep(20);
      return isPublished(port, settings);
    },

    async close() {
      for (const server of held.keys()) server.close();
      if (gateway.made) {
        await tell({ type: "policy", ...(await (await policy()).snapshot()) });
        if (gateway.made.connected) gateway.made.disconnect();
      }
      for (const descriptor of machine.made ?? []) closeSync(descriptor);
      if (namespace) closeNamespace(namespace);
      namespace = inside = entry = machine.made = machineTables.made = gateway.made = undefined;
      for (const each of [held, mirrored]) each.clear();
    },
  };
}
