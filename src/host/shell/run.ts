import type { Settings } from "../../settings/settings.js";
import { findDiskFault } from "../disk.js";
import { jobsFolder } from "./job-files.js";
import { addJob } from "./jobs.js";
import type { Launcher } from "./launcher.js";
import { copyLogs, findRefusal, followLogs } from "./logs.js";
import type { Starter } from "./starter.js";
import type { RunCall, RunRequest, RunResult } from "./types.js";
import { runUnlogged } from "./unlogged.js";
import { race } from "./waiting.js";

interface Context {
  settings: Settings;
  launcher: Launcher;
  starter: Starter;
  compress(command: string): Promise<string>;
}

export async function run(context: Context, request: RunRequest, call: RunCall): Promise<RunResult> {
  const { settings, launcher } = context;
  const { command, cwd, timeoutMs } = request;
  const folder = jobsFolder(settings);
  const diskFault = findDiskFault(folder);
  if (diskFault) return runUnlogged(launcher, request, call, diskFault);

  // rtk holds output back until the command ends, which a server never does.
  const text = request.background ? command : await context.compress(command);
  const argv = [launcher.bash, "-c", "--", text];
  const prepared = await launcher.prepare({ argv, cwd, confined: !request.unconfined }, call.turn);
  if (call.signal.aborted) return { status: "cancelled", logs: [] };

  const startedAt = Date.now();
  const { mark, files, takeLogs, ...running } = await context.starter.start(argv, prepared);

  function becomeJob(): number {
    const id = addJob(settings, { version: 1, command, mark, startedAt, confined: prepared.confined });
    launcher.reaper.release(mark);
    running.letGo();
    return id;
  }

  const follower = followLogs(files, call.progress);
  const outcome = await race(running.exited, {
    cancelled: call.signal,
    "timed out": timeoutMs || undefined,
    detached: request.background ? AbortSignal.abort() : call.detach,
    slow: settings.tools.bash.background_after_ms || undefined,
  });
  if (outcome === "detached" || outcome === "slow") {
    follower.stop();
    if (timeoutMs) launcher.reaper.limit(mark, startedAt + timeoutMs - Date.now(), files);
    return { status: "backgrounded", logs: [], jobId: becomeJob() };
  }

  if (typeof outcome === "string") await running.stop();
  // Draining may put a marker in the logs for a moment.
  follower.pause();
  const isOver = await running.drain();
  follower.stop();
  const ending: Pick<RunResult, "status" | "code"> =
    typeof outcome === "string" ? { status: outcome } : { status: "exited", code: outcome };
  const blocked = prepared.confined ? findRefusal(files, ending.code, settings.sandbox.network) : undefined;
  // A log that could not grow has cut the command's output off, and nothing else would say so.
  const lateFault = findDiskFault(folder);
  if (!isOver && !lateFault) return { ...ending, blocked, jobId: becomeJob(), logs: await copyLogs(files) };

  if (!isOver) await running.stop();
  launcher.reaper.release(mark);
  const output = lateFault && `Some output may be missing. ${lateFault}`;
  return { ...ending, blocked, output, logs: takeLogs() };
}
