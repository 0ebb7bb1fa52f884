import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { type OutputLog, ToolError } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { endTree, newMark } from "../processes/tree.js";
import { jobsFolder, type RunFiles, runFiles } from "./job-files.js";
import type { Launch, Launcher } from "./launcher.js";
import { type Resident, startResident } from "./resident.js";
import { scriptFor } from "./resident-script.js";
import { HAS_SHIELD } from "./sandbox/bubblewrap.js";
import { type OnOutput, type Running, supervise } from "./supervisor.js";

/** A larger log is handed over as it is, and the sandbox that writes to it ends. */
const MAX_COPIED_BYTES = 128 * 1024;
/** A server runs this many commands at once with ease, and a sandbox that is dropped must be made again. */
const MAX_IDLE = 32;

export interface Started extends Running {
  mark: string;
  /** Ends all of its processes. */
  stop(): Promise<void>;
  /** Once it has drained: its sandbox may serve another command. */
  release(): void;
}

/** Its output goes to files and never through Handloom, so it costs no memory and a job can go on writing alone. */
export interface Logged extends Omit<Started, "release"> {
  files: RunFiles;
  /** Once it has drained: its stdout and stderr. Their files now belong to the caller. */
  takeLogs(): OutputLog[];
}

/**
 * Starts every command. Making a sandbox costs more than most commands do, so on Linux one serves again if its last
 * command left no process behind and the next would get exactly the same.
 */
export interface Starter {
  startLogged(launch: Launch): Promise<Logged>;
  startPiped(launch: Launch, onOutput: OnOutput): Promise<Started>;
  close(): void;
}

interface Place {
  mark: string;
  files?: RunFiles;
}

type Kept = Resident & Place & { key: string };

export function createStarter(settings: Settings, { programs, reaper }: Launcher): Starter {
  const folder = jobsFolder(settings);
  const tools = { cat: programs.findBasic("cat") ?? "/bin/cat", sleep: programs.findBasic("sleep") ?? "/bin/sleep" };
  const idle = new Set<Kept>();
  // With no shield, a command could take over the first process, and so each sandbox serves one.
  let isShielded = HAS_SHIELD;
  let isClosed = false;

  function newPlace(isLogged: boolean): Place {
    const mark = newMark();
    if (!isLogged) return { mark };
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return { mark, files: runFiles(folder, mark) };
  }

  function drop(kept: Kept): void {
    idle.delete(kept);
    kept.retire();
    reaper.release(kept.mark);
    removeFiles(kept);
  }

  async function takeSandbox(sandbox: NonNullable<Launch["resident"]>, isLogged: boolean): Promise<Kept> {
    const program = sandbox(isShielded);
    const key = program.argv.join("\0");
    for (const kept of idle) {
      if (kept.key === key && Boolean(kept.files) !== isLogged) continue;
      const isSound = kept.key === key && kept.isIntact() && (!kept.files || existsSync(kept.files.exit));
      if (isSound && idle.delete(kept)) return kept;
      drop(kept);
    }
    const place = newPlace(isLogged);
    const resident = await startResident({ ...program, ...place, programs: tools });
    if (resident) return { ...resident, ...place, key };
    removeFiles(place);
    // Something that it was to hide may have gone in the meantime.
    if (sandbox(isShielded).argv.join("\0") !== key) return takeSandbox(sandbox, isLogged);
    if (!program.argv.includes("--seccomp")) throw new ToolError("The sandbox did not start. Run: handloom doctor");
    const unshielded = await takeSandbox(() => sandbox(false), isLogged);
    isShielded = false;
    return unshielded;
  }

  async function start(launch: Launch, onOutput?: OnOutput): Promise<Started & Place & { kept?: Kept }> {
    if (!launch.resident || launch.takesKeys) {
      const { mark, files } = newPlace(!onOutput);
      if (files && launch.takesKeys)
        execFileSync(programs.findBasic("mkfifo") ?? "/usr/bin/mkfifo", ["-m", "600", files.input]);
      reaper.hold(mark);
      const running = await supervise(launch, { mark, files, onOutput, cat: tools.cat });
      return { ...running, mark, files, stop: () => endTree(mark), release: () => reaper.release(mark) };
    }
    const script = scriptFor(launch);
    const kept = await takeSandbox(launch.resident, !onOutput);
    const { mark, files } = kept;
    // It stays held while it is idle, since each word to the reaper costs as much as a short command.
    reaper.hold(mark);
    return {
      ...kept.run(script, onOutput),
      mark,
      files,
      kept,
      stop() {
        kept.retire();
        return endTree(mark);
      },
      release() {
        if (isShielded && !isClosed && idle.size < MAX_IDLE) idle.add(kept);
        else drop(kept);
      },
    };
  }

  return {
    startPiped: start,

    async startLogged(launch) {
      const { kept, release, ...started } = await start(launch);
      const files = started.files as RunFiles;
      function takeLogs(): OutputLog[] {
        const logs = [files.stdout, files.stderr];
        if (!kept || logs.some((log) => statSync(log).size > MAX_COPIED_BYTES)) {
          kept?.retire();
          reaper.release(started.mark);
          return handOver(files);
        }
        const copies = logs.map(takeContent);
        truncateSync(files.exit);
        release();
        return copies;
      }
      return { ...started, files, takeLogs };
    },

    close() {
      isClosed = true;
      for (const kept of idle) drop(kept);
    },
  };
}

function handOver(files: RunFiles): string[] {
  for (const path of [files.exit, files.input]) rmSync(path, { force: true });
  return [files.stdout, files.stderr];
}

function takeContent(log: string): Buffer {
  const bytes = readFileSync(log);
  if (bytes.length > 0) truncateSync(log);
  return bytes;
}

function removeFiles({ files }: Place): void {
  for (const path of Object.values(files ?? {})) rmSync(path, { force: true });
}
