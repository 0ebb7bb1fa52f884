import { UsageError } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { TerminalOptions } from "./types.js";

/** The agent with a person in front of it. Gives the exit code. */
export async function runTerminal(runtime: Runtime, options: TerminalOptions): Promise<number> {
  const hasScreen = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  if (hasScreen) return (await import("./interactive.js")).runInteractive(runtime, options);
  if (options.isPicked) throw new UsageError("Give --resume a session's name or id. handloom sessions lists them.");
  return (await import("./plain.js")).runPlain(runtime, options);
}
