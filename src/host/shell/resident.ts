import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { closeSync, openSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { quote, race } from "../../core/index.js";
import type { Program } from "../processes/companion.js";
import { childrenOf, readProcFile } from "../processes/tree.js";
import type { RunFiles } from "./job-files.js";
import { cutEnding } from "./logs.js";
import { RELAY, STARTER, scriptToMark } from "./resident-script.js";
import { FILTER_FD, INFO_FD, shieldFilter } from "./sandbox/bubblewrap.js";
import { DRAIN_MS, KILLED, type OnOutput, type Running } from "./supervisor.js";

const BUSY_DRAIN_MS = 5000;
/** The relay is nearly always done within this, and no timer is that short. */
const EAGER_MS = 2;

/** A shell that is the first process of a sandbox, and starts commands there. */
export interface Resident {
  /** Takes what `scriptFor` gives. `onOutput` is for a resident that has no logs. */
  run(script: string, onOutput?: OnOutput): Running;
  /** False if it has ended, or a change on the disk has taken away or moved one of its mounts. */
  isIntact(): boolean;
  /** It takes no more commands, and ends with the last process in it. */
  retire(): void;
}

export interface ResidentLaunch extends Program {
  mark: string;
  /** Without them, the output comes to this process. */
  files?: RunFiles;
  /** Trusted paths of the programs that the script needs. */
  programs: { cat: string; sleep: string };
}

type Sockets = Record<0 | 3 | 5 | 6 | 7, Socket>;

/** Undefined where the system cannot make such a sandbox. */
export async function startResident(launch: ResidentLaunch): Promise<Resident | undefined> {
  const { files } = launch;
  const child = spawnRelay(launch).on("error", () => {});
  if (child.pid === undefined) return undefined;
  const { 0: commands, 3: codes, [FILTER_FD]: filter, [INFO_FD]: info, 7: states } = child.stdio as unknown as Sockets;
  const pipes = (files ? [] : [child.stdout, child.stderr]) as Socket[];
  const sockets = [commands, codes, filter, info, states, ...pipes];
  for (const socket of sockets) socket.on("error", () => {});
  const said = new EventEmitter();
  codes.on("data", (code) => said.emit("code", Number(code)));
  states.on("data", () => said.emit("idle")).on("close", () => said.emit("idle"));
  filter.end(shieldFilter());
  commands.write(`handloom_sleep=${quote(launch.programs.sleep)}${STARTER}`);

  const facts = new Promise((resolve) => info.once("data", resolve).once("close", resolve));
  await once(said, "idle");
  const pid = Number(/"child-pid": (\d+)/.exec(String(await facts))?.[1]);
  const mounts = readProcFile(pid, "mountinfo");
  for (const each of [child, ...sockets]) each.unref();
  const retire = (): void => void commands.end();
  if (!mounts || !states.readable) return void retire();

  /** Waits for the marker in both logs, and takes it off again. */
  async function cutFromLogs({ stdout, stderr }: RunFiles, marker: string): Promise<void> {
    const began = performance.now();
    let logs = [stdout, stderr];
    for (let isOver = false; logs.length > 0 && !isOver; ) {
      const waited = performance.now() - began;
      // On a full disk no marker comes, but the relay's end does.
      if (waited > DRAIN_MS) retire();
      await (waited < EAGER_MS ? setImmediate() : sleep(2));
      isOver = !states.readable;
      logs = logs.filter((log) => !cutEnding(log, marker));
    }
  }

  function run(script: string, onOutput?: OnOutput): Running {
    // Sent down both pipes after the command. Whatever was written before it has then arrived.
    const marker = `\0${randomUUID()}`;
    const readers = pipes.map((pipe, index) => readUntil(pipe, marker, (chunk) => onOutput?.(index, chunk)));
    states.ref();
    commands.write(script);
    const idle = once(said, "idle");
    // With no code by then, the sandbox was killed.
    const killed = idle.then(() => setImmediate(KILLED));
    const isIdleWithin = async (late: number): Promise<boolean> => (await race(idle, { late })) !== "late";
    return {
      exited: Promise.race([once(said, "code").then(([code]) => code), killed]),
      async drain() {
        // On a busy machine the time can run out with nothing left behind.
        const isIdle =
          (await isIdleWithin(DRAIN_MS)) || (childrenOf(pid).length === 0 && (await isIdleWithin(BUSY_DRAIN_MS)));
        if (!isIdle) return false;
        if (commands.writable) commands.write(scriptToMark(marker));
        await (files ? cutFromLogs(files, marker) : Promise.all(readers));
        states.unref();
        return true;
      },
      letGo() {
        retire();
        for (const socket of [states, ...pipes]) socket.unref();
      },
    };
  }

  return { run, retire, isIntact: () => commands.writable && readProcFile(pid, "mountinfo") === mounts };
}

/** Passes on what a pipe gives, up to the marker or its end. Only what could be the marker's start is held back. */
function readUntil(pipe: Socket, marker: string, pass: (chunk: Buffer) => void): Promise<void> {
  let held: Buffer = Buffer.alloc(0);
  return new Promise((resolve) => {
    function finish(): void {
      pipe.off("data", take).off("close", finish).unref();
      if (held.length > 0 && held.toString() !== marker) pass(held);
      resolve();
    }
    function take(chunk: Buffer): void {
      const bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
      const start = bytes.lastIndexOf(0);
      const mayBeMarker =
        start >= Math.max(bytes.length - marker.length, 0) && marker.startsWith(bytes.toString("latin1", start));
      held = bytes.subarray(mayBeMarker ? start : bytes.length);
      if (held.length < bytes.length) pass(bytes.subarray(0, bytes.length - held.length));
      if (held.length === marker.length) finish();
    }
    if (pipe.closed) resolve();
    else pipe.on("data", take).on("close", finish).ref();
  });
}

function spawnRelay({ argv, env, mark, files, programs }: ResidentLaunch): ChildProcess {
  const logs = files ? [files.stdout, files.stderr, files.exit].map((path) => openSync(path, "ax", 0o600)) : [];
  const [stdout = "pipe", stderr = "pipe", exit = "ignore"] = logs;
  try {
    return spawn("/bin/sh", ["-c", RELAY, "handloom", programs.cat, ...argv], {
      cwd: "/",
      env: { ...env, [mark]: "1" },
      detached: true,
      stdio: ["pipe", stdout, stderr, "pipe", exit, "pipe", "pipe", "pipe"],
    });
  } finally {
    for (const file of logs) closeSync(file);
  }
}
