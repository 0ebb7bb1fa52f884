import { cleanOutput, formatBytes, lines, race, ToolError } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { findDiskFault } from "../disk.js";
import { survey } from "../git/survey.js";
import { capture, type Starters } from "./capture.js";
import { dropLog } from "./excerpts.js";
import { jobsFolder } from "./job-files.js";
import { addJob } from "./jobs.js";
import { copyLogs, endsInQuestion, findRefusal, followLogs, sizeOf } from "./logs.js";
import { startGuard } from "./sandbox/job-guard.js";
import { type JobScreens, readScreen } from "./screens.js";
import { onTerminal, type } from "./terminal.js";
import type { RunCall, RunRequest, RunResult } from "./types.js";

interface Context extends Starters {
  settings: Settings;
  compress(command: string): Promise<string>;
  screens: JobScreens;
}

export async function run(context: Context, request: RunRequest, call: RunCall): Promise<RunResult> {
  const { settings, launcher } = context;
  const { command, cwd, timeoutMs, stdin, tty, staysInFront, grant = {} } = request;
  const { network, questions } = launcher.confiner;
  const folder = jobsFolder(settings);
  const diskFault = findDiskFault(folder);
  if (diskFault) return runUnlogged(context, request, call, diskFault);

  // rtk holds output back until the command ends, which a server never does.
  const text = request.background || tty || stdin ? command : await context.compress(command);
  const program = tty ? onTerminal(command, launcher) : { argv: [launcher.bash, "-c", "--", text], stdin };
  const launch = { ...(await launcher.prepare({ ...program, cwd, grant }, call.turn)), takesKeys: tty };
  if (call.signal.aborted) return { status: "cancelled", logs: [] };

  const { home, workspace } = settings;
  const baseline = launch.enclosure && survey(workspace);
  const startedAt = Date.now();
  const { mark, files, takeLogs, ...running } = await context.starter.startLogged(launch);

  const { enclosure } = launch;
  const watch = questions.watch(mark, call, grant.hosts);

  const screen = tty ? await context.screens(files) : undefined;
  if (screen && stdin) await type(files, stdin).catch((error) => running.stop().then(() => Promise.reject(error)));
  const outputSoFar = (): Promise<Pick<RunResult, "logs" | "output" | "seen">> =>
    screen ? readScreen(screen, files) : copyLogs(files);

  async function becomeJob(): Promise<number> {
    const facts = { confined: !!enclosure, hasTerminal: tty, hasLogins: grant.hasLogins };
    const id = addJob(settings, { version: 1, command, mark, startedAt, ...facts });
    launcher.reaper.release(mark);
    running.letGo();
    const git = launcher.programs.findBasic("git");
    if (enclosure && baseline)
      startGuard({ mark, folder, home, workspace, git, baseline }, enclosure.absent, launcher.reaper);
    if (enclosure) await network.publish(mark);
    return id;
  }

  const follower = followLogs(files, call.progress);
  const deadline = timeoutMs ? startedAt + timeoutMs : undefined;
  let isSettled = false;
  const waiting = screen
    ?.untilWaiting(() => isSettled)
    .then<number | "detached">((isWaiting) => (isWaiting ? ("detached" as const) : running.exited));
  const waitUpTo = (slow?: number) =>
    race(waiting ? Promise.race([running.exited, waiting]) : running.exited, {
      cancelled: call.signal,
      "timed out": deadline && Math.max(deadline - Date.now(), 1),
      detached: request.background ? AbortSignal.abort() : staysInFront ? undefined : call.detach,
      slow,
    });
  // A limit that was given is waited for, so silence until then is no stall.
  const patience = timeoutMs || staysInFront ? undefined : settings.tools.bash.background_after_ms || undefined;
  const { stall_timeout } = settings.agent;
  const pulse = timeoutMs && stall_timeout ? setInterval(call.progress, stall_timeout / 4, {}) : undefined;
  let outcome = await waitUpTo(patience);
  // The time that the user takes to answer does not make a command slow.
  while (outcome === "slow" && watch.isPending()) outcome = await watch.settled().then(() => waitUpTo(patience));
  clearInterval(pulse);
  isSettled = true;
  const refused = async (): Promise<string[]> => [...(await watch.end()), ...(enclosure?.sweep() ?? [])];
  if (outcome === "detached" || outcome === "slow") {
    follower.stop();
    if (deadline) launcher.reaper.limit(mark, deadline - Date.now(), files);
    return { status: "backgrounded", jobId: await becomeJob(), refusals: await refused(), ...(await outputSoFar()) };
  }

  if (typeof outcome === "string") await running.stop();
  // Draining may put a marker in the logs for a moment.
  follower.pause();
  const isOver = await running.drain();
  follower.stop();
  const ending: Pick<RunResult, "status" | "code"> =
    typeof outcome === "string" ? { status: outcome } : { status: "exited", code: outcome };
  const blocked = enclosure && findRefusal(files, ending.code, !enclosure.isOffline);
  const refusals = await refused();
  // A log that could not grow has cut the command's output off, and nothing else would say so.
  const lateFault = findDiskFault(folder);
  if (!isOver && !lateFault)
    return { ...ending, blocked, refusals, jobId: await becomeJob(), ...(await outputSoFar()) };

  if (!isOver) await running.stop();
  const output = lateFault && `Some output may be missing. ${lateFault}`;
  if (!screen)
    return { ...ending, blocked, refusals, output, hasAsked: endsInQuestion(files) || undefined, logs: takeLogs() };
  const shown = await readScreen(screen, files);
  // What a command prints goes to its terminal, so only the sandbox itself can have spoken here.
  const hasNotRun =
    ending.code === 1 && sizeOf(files.stdout) === 0 && sizeOf(files.stderr) > 0 && running.isOutdated?.();
  for (const log of takeLogs()) dropLog(log);
  if (hasNotRun) return run(context, request, call);
  return { ...ending, blocked, refusals, output: lines(shown.output, output), logs: [] };
}

const MAX_BYTES = 1024 * 1024;

/** With no room for logs the output stays in memory, so that a command can still free the disk. */
async function runUnlogged(
  starters: Starters,
  { command, cwd, timeoutMs, background, tty, stdin, grant = {} }: RunRequest,
  call: RunCall,
  diskFault: string,
): Promise<RunResult> {
  if (background || tty) throw new ToolError(`A job needs room for its output. ${diskFault}`);
  const argv = [starters.launcher.bash, "-c", "--", command];
  const request = { argv, cwd, timeoutMs, stdin, grant, maxBytes: MAX_BYTES };
  const { code, stdout, stderr, timedOut, truncated } = await capture(starters, request, call);
  // Half of a secret would escape its mask, so a line that was cut goes.
  const wholeLines = (text: string): string => (truncated ? text.slice(0, text.lastIndexOf("\n") + 1) : text);
  const streams = [stdout, stderr].map((text) => cleanOutput(wholeLines(text)).trimEnd());
  const dropped = `The rest of the output was dropped. Without a file, ${formatBytes(MAX_BYTES)} of each stream is kept.`;
  const output = [...streams, truncated && `${dropped} ${diskFault}`].filter(Boolean);
  const result = { logs: [], output: output.join("\n") };
  if (call.signal.aborted) return { ...result, status: "cancelled" };
  return timedOut ? { ...result, status: "timed out" } : { ...result, status: "exited", code };
}
