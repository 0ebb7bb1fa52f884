import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import type { OutputLog } from "../../core/tool.js";
import type { Settings } from "../../settings/settings.js";
import { jobsFolder, type RunFiles, runFiles } from "./job-files.js";
import type { Launcher, Prepared } from "./launcher.js";
import { endTree, newMark } from "./processes.js";
import { type Resident, startResident } from "./resident.js";
import { type Running, supervise } from "./supervisor.js";
import type { Program } from "./types.js";

/** A larger log is handed over as it is, and the sandbox that writes to it ends. */
const MAX_COPIED_BYTES = 128 * 1024;
/** Longer commands may be past the system's limit, which a start of their own reports. */
const MAX_SENT_CHARACTERS = 30_000;

/** The output goes to files and never through Handloom, so it costs no memory and a job can go on writing alone. */
interface Place {
  mark: string;
  files: RunFiles;
}

export interface Started extends Running, Place {
  /** Ends all of its processes. */
  stop(): Promise<void>;
  /** Once it has drained: its stdout and stderr. Their files now belong to the caller. */
  takeLogs(): OutputLog[];
}

/**
 * Starts commands. Making a sandbox costs more than most commands do, so one serves again if its last command left no
 * process behind and the next would get exactly the same.
 */
export interface Starter {
  start(argv: string[], prepared: Prepared): Promise<Started>;
  close(): void;
}

type Kept = Resident & Place & { key: string };

export function createStarter(settings: Settings, launcher: Launcher): Starter {
  const folder = jobsFolder(settings);
  const sleep = launcher.findTrusted("sleep") ?? "/bin/sleep";
  let idle: Kept | undefined;
  let canKeep = true;

  function newPlace(): Place {
    const mark = newMark();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return { mark, files: runFiles(folder, mark) };
  }

  function dropIdle(): void {
    idle?.retire();
    if (idle) removeFiles(idle);
    idle = undefined;
  }

  async function takeSandbox(program: Program, { cwd, cat }: Prepared): Promise<Kept | undefined> {
    // A folder that was removed and made again has another inode, since the sandbox holds the old one.
    const key = JSON.stringify([program, statSync(cwd).ino]);
    const kept = idle?.key === key && idle.isIntact() && existsSync(idle.files.exit) ? idle : dropIdle();
    idle = undefined;
    if (kept) return kept;

    const place = newPlace();
    const resident = await startResident({ ...program, ...place, programs: { cat, sleep } });
    if (resident) return { ...resident, ...place, key };
    canKeep = false;
    removeFiles(place);
  }

  function startIn(kept: Kept, argv: string[]): Started {
    const { mark, files } = kept;
    launcher.reaper.hold(mark);
    return {
      ...kept.run(argv),
      mark,
      files,
      stop() {
        kept.retire();
        return endTree(mark);
      },
      takeLogs() {
        const logs = [files.stdout, files.stderr];
        if (!canKeep || logs.some((log) => statSync(log).size > MAX_COPIED_BYTES)) {
          kept.retire();
          return handOver(files);
        }
        const copies = logs.map(takeContent);
        truncateSync(files.exit);
        dropIdle();
        idle = kept;
        return copies;
      },
    };
  }

  async function startAlone(prepared: Prepared): Promise<Started> {
    const { mark, files } = newPlace();
    const logs = [files.stdout, files.stderr].map((path) => openSync(path, "ax", 0o600));
    launcher.reaper.hold(mark);
    try {
      const running = await supervise({ ...prepared, mark, stdio: ["ignore", ...logs], exitFile: files.exit });
      return { ...running, mark, files, stop: () => endTree(mark), takeLogs: () => handOver(files) };
    } finally {
      for (const log of logs) closeSync(log);
    }
  }

  return {
    async start(argv, prepared) {
      const canSend = argv.every((word) => word.length <= MAX_SENT_CHARACTERS && !word.includes("\0"));
      const kept = canKeep && canSend && prepared.resident && (await takeSandbox(prepared.resident, prepared));
      return kept ? startIn(kept, argv) : startAlone(prepared);
    },
    close() {
      canKeep = false;
      dropIdle();
    },
  };
}

function handOver(files: RunFiles): string[] {
  rmSync(files.exit, { force: true });
  return [files.stdout, files.stderr];
}

function takeContent(log: string): Buffer {
  const bytes = readFileSync(log);
  if (bytes.length > 0) truncateSync(log);
  return bytes;
}

function removeFiles({ files }: Place): void {
  for (const path of Object.values(files)) rmSync(path, { force: true });
}
