// The two stages nearest to the tool.

import { isRecord, lines, nameSome, race, type Tool, ToolError, type ToolOutput } from "../core/index.js";
import type { GitFileChange } from "../host/git/survey.js";
import { consentOf } from "../host/undo/consent.js";
import { type Next, type Permit, type RunningCall, stopReason } from "./stage.js";

/** How long a stopped tool gets to hand in its partial output. */
const GRACE_MS = 4000;
const MOST_NAMED = 10;

/** Has undo record what a call that can write changes, and guard what it has no copy of. */
export async function checkpoint(running: RunningCall, next: Next): Promise<ToolOutput> {
  const { host, tool, args, turn, call, permit, notes } = running;
  if (!permit?.canWrite || tool.annotations?.unwatched) return next();
  // A second Node process makes the sandbox's network. It should be gone before a first checkpoint fills this one.
  if (tool.governs === "command" && permit.grant) await host.shell.prepare(permit.grant, turn);
  const undo = await host.undo();
  async function guarded(): Promise<ToolOutput> {
    if (undo.guarded.size === 0 || permit?.isUnconfined) return next();
    return (await import("./guarded.js")).runGuarded([...undo.guarded], running, next);
  }
  let gitFiles: GitFileChange[] = [];
  let output = await undo.watch(turn, guarded, {
    command: typeof args.command === "string" ? args.command : undefined,
    signal: call.signal,
    consent: consentOf(host, call),
    jobOf: ({ details }) => (typeof details?.job_id === "number" ? details.job_id : undefined),
    onChanged(files, statusOf) {
      for (const file of files) notes.changed.push({ path: host.secrets.redact(file), status: statusOf(file) });
    },
    onGitFiles(changes) {
      gitFiles = changes;
    },
  });
  if (gitFiles.length > 0 && !permit.isUnconfined) {
    const { putBackNested } = await import("../host/git/put-back.js");
    output = notingPutBack(output, await undo.watch(turn, () => putBackNested(gitFiles, host)));
  }
  // A program that made the call may parse its output.
  if (call.reader !== "model" || notes.changed.length === 0 || output.details?.diffs) return output;
  return {
    ...output,
    text: lines(
      output.text,
      `[Changed: ${nameSome(notes.changed.map(({ path, status }) => (status === "modified" ? path : `${path} (${status})`)).sort(), MOST_NAMED)}]`,
    ),
  };
}

/** Runs the tool, and puts back any git setting by which it would run a program later. */
export async function run(running: RunningCall): Promise<ToolOutput> {
  const { host, permit } = running;
  if (!permit?.canWrite) return runUntilStopped(running);
  // A call that the user let out of the sandbox is the way to make such a change on purpose.
  if (permit.isUnconfined) return runAgreed(running, permit);
  const { result, putBack } = await (await host.gitGuard()).around(() => runAgreed(running, permit));
  return notingPutBack(result, putBack);
}

function notingPutBack(result: ToolOutput, names: string[]): ToolOutput {
  if (names.length === 0) return result;
  const note = `[Put back, because git would run a program outside the sandbox: ${names.join(", ")}. If the user wants it, run the command with unconfined: true.]`;
  const all = [...(result.details?.put_back ?? []), ...names];
  return { ...result, text: `${result.text}\n${note}`.trim(), details: { ...result.details, put_back: all } };
}

/** A protected path that the user has agreed to must not be taken for the work of a job. */
function runAgreed(running: RunningCall, { isUnconfined, grant, paths = [] }: Permit): Promise<ToolOutput> {
  const { host } = running;
  const work = (): Promise<ToolOutput> => runUntilStopped(running);
  if (isUnconfined || grant?.changesSettings) return host.shell.jobs.sparing(undefined, work);
  const agreed = paths.filter((path) => host.paths.protection(path, "write"));
  return agreed.length > 0 ? host.shell.jobs.sparing(agreed, work) : work();
}

/** Lets a stopped tool hand in what it has, but does not wait long for one that ignores its signal. */
async function runUntilStopped({ tool, args, call, stall }: RunningCall): Promise<ToolOutput> {
  const { signal } = call;
  signal.throwIfAborted();
  stall.touch();
  const working = (async () => outputOf(await tool.run(args, call), tool))();
  try {
    const early = await race(working, { stopped: signal });
    const output = early === "stopped" ? await race(working, { late: GRACE_MS }) : early;
    if (output === "late") throw signal.reason;
    return signal.aborted ? { ...output, ok: false, text: `${output.text}\n${stopReason(signal)}`.trim() } : output;
  } finally {
    stall.end();
  }
}

/** A user's own tool is not held to the types. */
function outputOf(returned: string | ToolOutput, { name }: Tool): ToolOutput {
  if (typeof returned === "string") return { text: returned };
  if (isRecord(returned) && typeof returned.text === "string") return returned;
  throw new ToolError(`${name} ran, but returned nothing. Have it return a string or an object.`);
}
