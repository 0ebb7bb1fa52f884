import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { closeSync, openSync } from "node:fs";
import type { Socket } from "node:net";
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import type { RunFiles } from "./job-files.js";
import { childrenOf, readProcFile } from "./processes.js";
import { quote } from "./quote.js";
import { FILTER_FD, INFO_FD, shieldFilter } from "./sandbox/shield.js";
import { DRAIN_MS, GROUP_SIGNALS, KILLED, type Running } from "./supervisor.js";
import type { Program } from "./types.js";
import { race } from "./waiting.js";

/**
 * What supervisor.ts does, from inside the sandbox and for one command after another. A command's exit code goes to
 * descriptor 3 and to the file at 4. Only the first process holds 0, by which the commands come, and 7, where it
 * says when it is alone again. With no locale to load, `cat` starts sooner.
 */
const SCRIPT = `
trap '' ${GROUP_SIGNALS} PIPE
run() {
  (
    exec </dev/null 5>&1 7>&-
    {
      {
        (trap - ${GROUP_SIGNALS} PIPE; exec "$@" 2>&9 3>&- 4>&- 5>&- 9>&-)
        code=$?
        echo $code >&4
        echo $code >&3
      } 2>/dev/null | LC_ALL=C "$handloom_cat" >&5 3>&-
    } 9>&1 | LC_ALL=C "$handloom_cat" >&2 3>&-
  )
  handloom_looks=0
  while kill -0 -1; do
    if [ $((handloom_looks += 1)) -lt 20 ]; then "$handloom_sleep" 0.01; else "$handloom_sleep" 0.5; fi
  done </dev/null 2>/dev/null 7>&-
  echo idle >&7 2>/dev/null
}
echo idle >&7
`;

const BUSY_DRAIN_MS = 5000;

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
  for (const socket of [commands, codes, filter, states]) socket.on("error", () => {});
  const said = new EventEmitter();
  codes.on("data", (code) => said.emit("code", Number(code)));
  states.on("data", () => said.emit("idle")).on("close", () => said.emit("idle"));

  filter.end(shieldFilter());
  commands.write(`handloom_cat=${quote(launch.programs.cat)} handloom_sleep=${quote(launch.programs.sleep)}${SCRIPT}`);
  const [facts] = await Promise.all([json(info).catch(() => ({})), once(said, "idle")]);
  const pid = Number((facts as Record<string, number>)["child-pid"]);
  const mounts = readProcFile(pid, "mountinfo");
  for (const each of [child, commands, codes, filter, states]) each.unref();
  const retire = (): void => void commands.end();
  if (!mounts || !states.readable) return void retire();

  function run(argv: string[]): Running {
    states.ref();
    commands.write(`run ${argv.map(quote).join(" ")}\n`);
    const idle = once(said, "idle").then(() => void states.unref());
    // With no code by then, the command has killed the shell that would have told it.
    const killed = idle.then(() => setImmediate(KILLED));
    const isIdleWithin = async (late: number): Promise<boolean> => (await race(idle, { late })) !== "late";
    return {
      exited: Promise.race([once(said, "code").then(([code]) => code), killed]),
      // On a busy machine the time can run out with only the script's own processes still there.
      drain: async () => (await isIdleWithin(DRAIN_MS)) || (!hasAdopted(pid) && isIdleWithin(BUSY_DRAIN_MS)),
      letGo() {
        retire();
        states.unref();
      },
    };
  }

  return { run, retire, isIntact: () => commands.writable && readProcFile(pid, "mountinfo") === mounts };
}

function spawnLogged({ argv: [program = "", ...args], env, mark, files }: ResidentLaunch): ChildProcess {
  const [stdout, stderr, exit] = [files.stdout, files.stderr, files.exit].map((path) => openSync(path, "ax", 0o600));
  try {
    const stdio: StdioOptions = ["pipe", stdout, stderr, "pipe", exit, "pipe", "pipe", "pipe"];
    return spawn(program, args, { cwd: "/", env: { ...env, [mark]: "1" }, detached: true, stdio });
  } finally {
    for (const file of [stdout, stderr, exit]) closeSync(file as number);
  }
}

/** What a command leaves behind becomes a child of the first process, whose own subshells have its command line. */
function hasAdopted(pid: number): boolean {
  return childrenOf(pid).some((child) => readProcFile(child, "cmdline") !== readProcFile(pid, "cmdline"));
}
