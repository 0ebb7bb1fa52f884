import type { Runtime } from "../../runtime/runtime.js";
import type { SessionOptions } from "../../settings/overrides.js";

/** The agent with a person in front of it. Gives the exit code. */
export async function runTerminal(runtime: Runtime, options: SessionOptions): Promise<number> {
  const hasScreen = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  if (hasScreen) return (await import("./interactive.js")).runInteractive(runtime, options);
  return (await import("./plain.js")).runPlain(runtime, options);
}
