import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { closeSync, openSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { RunFiles } from "./job-files.js";
import { cutEnding } from "./logs.js";
import { childrenOf, readProcFile } from "./processes.js";
import { quote } from "./quote.js";
import { RELAY, STARTER } from "./resident-scripts.js";
import { FILTER_FD, INFO_FD, shieldFilter } from "./sandbox/shield.js";
import { DRAIN_MS, KILLED, type Running } from "./supervisor.js";
import type { Program } from "./types.js";
import { race } from "./waiting.js";

const BUSY_DRAIN_MS = 5000;
/** The relay is nearly always done within this, and no timer is that short. */
const EAGER_MS = 2;

/** A shell that is the first process of a sandbox, and starts commands there. */
export interface Resident {
  run(argv: string[]): Running;
  /** False if it has ended, or a change on the disk has taken away or moved one of its mounts. */
  isIntact(): boolean;
  /** It takes no more commands, and ends with the last process in it. */
  retire(): void;
}

export interface ResidentLaunch extends Program {
  mark: string;
  files: RunFiles;
  /** Trusted paths of the programs that the script needs. */
  programs: { cat: string; sleep: string };
}

type Sockets = Record<0 | 3 | 5 | 6 | 7, Socket>;

/** Undefined where the system cannot make such a sandbox. */
export async function startResident(launch: ResidentLaunch): Promise<Resident | undefined> {
  const child = spawnLogged(launch).on("error", () => {});
  if (child.pid === undefined) return undefined;
  const { 0: commands, 3: codes, [FILTER_FD]: filter, [INFO_FD]: info, 7: states } = child.stdio as unknown as Sockets;
  for (const socket of [commands, codes, filter, info, states]) socket.on("error", () => {});
  const said = new EventEmitter();
  codes.on("data", (code) => said.emit("code", Number(code)));
  states.on("data", () => said.emit("idle")).on("close", () => said.emit("idle"));

  filter.end(shieldFilter());
  commands.write(`handloom_sleep=${quote(launch.programs.sleep)}${STARTER}`);
  const facts = new Promise((resolve) => info.once("data", resolve).once("close", resolve));
  await once(said, "idle");
  const pid = Number(/"child-pid": (\d+)/.exec(String(await facts))?.[1]);
  const mounts = readProcFile(pid, "mountinfo");
  for (const each of [child, commands, codes, filter, info, states]) each.unref();
  const retire = (): void => void commands.end();
  if (!mounts || !states.readable) return void retire();

  /** Sends a marker down both pipes and takes it off the logs again. Whatever was written before it has then arrived. */
  async function flush(): Promise<void> {
    const [marker, began] = [randomUUID(), performance.now()];
    if (commands.writable) commands.write(`mark_end ${marker}\n`);
    let logs = [launch.files.stdout, launch.files.stderr];
    for (let isOver = false; logs.length > 0 && !isOver; ) {
      const waited = performance.now() - began;
      // On a full disk no marker comes, but the relay's end does.
      if (waited > DRAIN_MS) retire();
      await (waited < EAGER_MS ? setImmediate() : sleep(2));
      isOver = !states.readable;
      logs = logs.filter((log) => !cutEnding(log, marker));
    }
  }

  function run(argv: string[]): Running {
    states.ref();
    commands.write(`run ${argv.map(quote).join(" ")}\n`);
    const idle = once(said, "idle").then(() => void states.unref());
    // With no code by then, the sandbox was killed.
    const killed = idle.then(() => setImmediate(KILLED));
    const isIdleWithin = async (late: number): Promise<boolean> => (await race(idle, { late })) !== "late";
    return {
      exited: Promise.race([once(said, "code").then(([code]) => code), killed]),
      async drain() {
        // On a busy machine the time can run out with nothing left behind.
        const isIdle =
          (await isIdleWithin(DRAIN_MS)) || (childrenOf(pid).length === 0 && (await isIdleWithin(BUSY_DRAIN_MS)));
        if (isIdle) await flush();
        return isIdle;
      },
      letGo() {
        retire();
        states.unref();
      },
    };
  }

  return { run, retire, isIntact: () => commands.writable && readProcFile(pid, "mountinfo") === mounts };
}

function spawnLogged({ argv, env, mark, files, programs }: ResidentLaunch): ChildProcess {
  const [stdout, stderr, exit] = [files.stdout, files.stderr, files.exit].map((path) => openSync(path, "ax", 0o600));
  try {
    const stdio: StdioOptions = ["pipe", stdout, stderr, "pipe", exit, "pipe", "pipe", "pipe"];
    return spawn("/bin/sh", ["-c", RELAY, "handloom", programs.cat, ...argv], {
      cwd: "/",
      env: { ...env, [mark]: "1" },
      detached: true,
      stdio,
    });
  } finally {
    for (const file of [stdout, stderr, exit]) closeSync(file as number);
  }
}
