import { existsSync, linkSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, isRecord, ToolError, tryJson } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { endTree, liveMarks } from "../processes/tree.js";
import { readLog } from "./excerpts.js";
import { type JobRecord, jobNumbers, jobsFolder, runFiles } from "./job-files.js";
import { copyLogs, findRefusal, followLogs, sizeOf } from "./logs.js";
import type { Confiner } from "./sandbox/confiner.js";
import { pendingReason } from "./sandbox/job-guard.js";
import { type JobScreens, readScreen } from "./screens.js";
import { type } from "./terminal.js";
import type { Job, Jobs } from "./types.js";

const POLL_MS = 200;

/** Takes the next number. A link appears whole or fails, so two processes never take the same one. */
export function addJob(settings: Settings, record: JobRecord): number {
  const folder = jobsFolder(settings);
  const draft = join(folder, `${record.mark}.draft`);
  writeFileSync(draft, JSON.stringify(record), { mode: 0o600 });
  for (let id = (jobNumbers(settings).at(-1) ?? 0) + 1; ; id++) {
    try {
      linkSync(draft, join(folder, `${id}.json`));
      rmSync(draft);
      return id;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

/** Undefined for a record that is gone, damaged or of a later version. */
export function readRecord(path: string): JobRecord | undefined {
  const record = tryJson(readIfThere(path));
  return isRecord(record) && record.version === 1 ? (record as unknown as JobRecord) : undefined;
}

export function createJobs(
  settings: Settings,
  { questions, status }: Confiner,
  screens: JobScreens,
): Omit<Jobs, "any" | "countRunning" | "sparing"> {
  const folder = jobsFolder(settings);
  const recordOf = (id: number): JobRecord | undefined => readRecord(join(folder, `${id}.json`));

  function find(id: number): JobRecord {
    const record = recordOf(id);
    if (!record) throw new ToolError(`There is no job ${id}. bash_job_list shows the jobs of this folder.`);
    return record;
  }

  function describe(id: number, { command, mark, startedAt }: JobRecord, live = liveMarks()): Job {
    const files = runFiles(folder, mark);
    const exit = readIfThere(files.exit);
    const code = exit ? Number(exit) : undefined;
    if (live.has(mark)) return { id, command, state: "running", elapsedMs: Date.now() - startedAt, code };
    const stopped = readIfThere(files.stopped) || pendingReason(files);
    const times = Object.values(files).map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const elapsedMs = Math.round(Math.max(startedAt, ...times) - startedAt);
    return { id, command, state: code === 0 && !stopped ? "done" : "failed", elapsedMs, code, stopped };
  }

  return {
    async list() {
      // Records come first: a job that started after the look at the processes would seem to have died.
      const records = jobNumbers(settings).map((id) => ({ id, record: recordOf(id) }));
      const live = liveMarks();
      return records.flatMap(({ id, record }) => (record ? describe(id, record, live) : []));
    },

    async logs(id, redact, seen) {
      const record = recordOf(id);
      const read = (path: string): string => (existsSync(path) ? readLog(path, redact).text : "");
      const files = record && runFiles(folder, record.mark);
      if (files && seen && sizeOf(files.stdout) <= seen[0] && sizeOf(files.stderr) <= seen[1])
        return { stdout: "", stderr: "" };
      return files && { stdout: read(files.stdout), stderr: read(files.stderr) };
    },

    async wait(id, call, { timeoutMs = Infinity, seen, text } = {}) {
      const record = find(id);
      const files = runFiles(folder, record.mark);
      if (text !== undefined && !record.hasTerminal)
        throw new ToolError(`Job ${id} has no terminal to type on. Start it with tty: true.`);
      const screen = record.hasTerminal ? await screens(files) : undefined;
      if (text !== undefined && !(await type(files, text)))
        throw new ToolError(`Job ${id} has ended, so nothing was typed. bash_job_wait gives its output.`);
      const deadline = Date.now() + timeoutMs;
      const follower = followLogs(files, call.progress);
      const watch = questions.watch(record.mark, call);
      const isStopped = (): boolean => Date.now() >= deadline || call.signal.aborted || call.detach.aborted;
      const hasExited = (): boolean => readIfThere(files.exit) !== "";
      // Typing gets an answer soon. A plain wait goes on through silence, but not at a prompt.
      const isOver = (): boolean => isStopped() || hasExited() || !liveMarks().has(record.mark);
      const isWaiting = await screen?.untilWaiting(isOver, text === undefined);
      let job = describe(id, record);
      while (job.state === "running" && !isStopped() && !isWaiting) {
        await sleep(POLL_MS);
        job = describe(id, record);
      }
      follower.stop();
      const blocked = record.confined ? findRefusal(files, job.code, settings.sandbox.network !== false) : undefined;
      const output = screen ? await readScreen(screen, files, !seen) : await copyLogs(files, seen);
      return { job, blocked, refusals: await watch.end(), ...output };
    },

    async privilegeOf(id) {
      const { confined, hasLogins } = find(id);
      if (hasLogins) return `job ${id} has the user's logins`;
      return confined || (await status()).kind === "none" ? undefined : `job ${id} runs outside it`;
    },

    async kill(id) {
      const record = find(id);
      const job = describe(id, record);
      if (job.state === "running") {
        // The job may be what has filled the disk, so it ends even if the reason cannot be saved.
        await writeFile(runFiles(folder, record.mark).stopped, "killed").catch(() => {});
        await endTree(record.mark);
      }
      return job;
    },
  };
}

function readIfThere(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
}
