// The one way to run git.

import { formatBytes, ToolError, tailOf } from "../../core/index.js";
import type { CaptureCall, CaptureRequest, Shell } from "../shell/types.js";

const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

const RUNS_HOOKS = /^git (commit|merge)$/;

export interface GitOptions extends Pick<CaptureRequest, "cwd" | "env" | "stdin" | "timeoutMs" | "grant"> {
  /** Settings for this run, as `key=value`. */
  config?: string[];
}

/** Gives git's output, and throws if it fails. */
export type Git = (args: string[], options?: GitOptions) => Promise<string>;

/** Hooks and filters are the project's code, so git runs in the sandbox. Without a `call`, it cannot be cancelled. */
export function gitIn(shell: Shell, common: GitOptions = {}, call?: CaptureCall): Git {
  const { signal, turn } = call ?? { signal: new AbortController().signal };
  return async (args, options) => {
    const { config = [], ...request } = { ...common, ...options, env: { ...common.env, ...options?.env } };
    const argv = ["git", ...config.flatMap((setting) => ["-c", setting]), ...args];
    const name = `git ${args.find((word) => !word.startsWith("-"))}`;
    const { grant = RUNS_HOOKS.test(name) ? {} : undefined } = request;
    const { code, stdout, stderr, truncated } = await shell.capture(
      { ...request, argv, grant, maxBytes: MAX_OUTPUT_BYTES },
      { signal, turn, reach: call?.reach },
    );
    signal.throwIfAborted();
    if (code !== 0)
      throw new ToolError(`${name} failed: ${tailOf((stderr || stdout).trim(), 2000) || `exit code ${code}`}`);
    if (truncated)
      throw new ToolError(
        `The output of ${name} is over ${formatBytes(MAX_OUTPUT_BYTES)}. Narrow it with a path or a ref.`,
      );
    return stdout;
  };
}
