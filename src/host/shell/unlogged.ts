import { ToolError } from "../../core/errors.js";
import { cleanOutput } from "../../core/output.js";
import { capture } from "./capture.js";
import type { Launcher } from "./launcher.js";
import type { RunCall, RunRequest, RunResult } from "./types.js";

const MAX_BYTES = 1024 * 1024;

/** With no room for logs the output stays in memory, so that a command can still free the disk. */
export async function runUnlogged(
  launcher: Launcher,
  { command, cwd, timeoutMs, background, unconfined }: RunRequest,
  call: RunCall,
  diskFault: string,
): Promise<RunResult> {
  if (background) throw new ToolError(`A job needs room for its output. ${diskFault}`);
  const argv = [launcher.bash, "-c", "--", command];
  const request = { argv, cwd, timeoutMs, confined: !unconfined, maxBytes: MAX_BYTES };
  const { code, stdout, stderr, timedOut, truncated } = await capture(launcher, request, call);
  // Half of a secret would escape its mask, so a line that was cut goes.
  const wholeLines = (text: string): string => (truncated ? text.slice(0, text.lastIndexOf("\n") + 1) : text);
  const streams = [stdout, stderr].map((text) => cleanOutput(wholeLines(text)).trimEnd());
  const output = [...streams, truncated && `The rest of the output was dropped. ${diskFault}`].filter(Boolean);
  const result = { logs: [], output: output.join("\n") };
  if (call.signal.aborted) return { ...result, status: "cancelled" };
  return timedOut ? { ...result, status: "timed out" } : { ...result, status: "exited", code };
}
