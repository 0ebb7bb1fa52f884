import { UsageError } from "../../../core/index.js";
import { type Flags, toOptions } from "../flags.js";
import { type HeadlessOptions, runHeadless } from "../headless.js";
import { withRuntime } from "../lifetime.js";

export function run(
  path: string | undefined,
  given: Flags & Partial<HeadlessOptions> & { name?: string },
): Promise<number> {
  const flags = { ...given, sessionName: given.name };
  const { prompt } = flags;
  const stray = (["output", "schema"] as const).find((name) => flags[name]);
  if (prompt === undefined && stray) throw new UsageError(`--${stray} goes with -p. Give a prompt too.`);
  return withRuntime(toOptions(flags, path), async (runtime) => {
    if (prompt !== undefined) return runHeadless(runtime, { ...flags, prompt });
    return (await import("../../terminal/terminal.js")).runTerminal(runtime, flags);
  });
}
