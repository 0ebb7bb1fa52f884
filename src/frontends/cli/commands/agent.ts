import { resolve } from "node:path";
import { UsageError } from "../../../core/index.js";
import { findElsewhere } from "../../../runtime/saved-sessions.js";
import { type Flags, toOptions } from "../flags.js";
import { type HeadlessOptions, runHeadless } from "../headless.js";
import { withRuntime } from "../lifetime.js";
import { complain } from "../output.js";

type AgentFlags = Flags & Partial<HeadlessOptions> & { workflows?: string };

export async function run(
  path: string | undefined,
  { name, resume, ...given }: Omit<AgentFlags, "resume"> & { name?: string; resume?: string | true },
): Promise<number> {
  const { prompt } = given;
  const stray = (["output", "schema"] as const).find((flag) => given[flag]);
  if (prompt === undefined && stray) throw new UsageError(`--${stray} goes with -p. Give a prompt too.`);
  const isPicked = resume === true;
  const hasScreen = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  if (resume === "" || (isPicked && (prompt !== undefined || !hasScreen)))
    throw new UsageError("Give --resume a session's name or id. handloom sessions lists them.");
  const flags = await inItsFolder({
    ...given,
    workflows: path,
    sessionName: name,
    resume: isPicked ? undefined : resume,
  });
  return withRuntime(toOptions(flags, flags.workflows), async (runtime) => {
    if (prompt !== undefined) return runHeadless(runtime, { ...flags, prompt });
    if (hasScreen)
      return (await import("../../terminal/interactive.js")).runInteractive(runtime, { ...flags, isPicked });
    return (await import("../../terminal/plain.js")).runPlain(runtime, flags);
  });
}

/** A session goes on in its own folder, unless the flags say where to work or whom to trust. */
async function inItsFolder(flags: AgentFlags): Promise<AgentFlags> {
  const { resume, cwd, trust, workflows, schema, addDir } = flags;
  const found = resume && !cwd && !trust && (await findElsewhere(toOptions(flags)));
  if (!found) return flags;
  complain(`going back to this session's folder, ${found.workspace}. --cwd . would go on here.`);
  return {
    ...flags,
    resume: found.id,
    cwd: found.workspace,
    workflows: workflows && resolve(workflows),
    schema: schema && resolve(schema),
    addDir: addDir?.map((folder) => resolve(folder)),
  };
}
