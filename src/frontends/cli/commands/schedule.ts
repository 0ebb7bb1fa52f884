import { dirname, join } from "node:path";
import { HandloomError, UsageError } from "../../../core/index.js";
import {
  addSchedule,
  changeSchedule,
  describeSchedule,
  findLackOfWorker,
  findSchedule,
  listSchedules,
  type NewSchedule,
  type ScheduleChange,
} from "../../../features/schedules/index.js";
import { chooseTool } from "../../../features/workflows/index.js";
import type { Host } from "../../../host/host.js";
import type { Runtime } from "../../../runtime/runtime.js";
import { type Flags, toOptions } from "../flags.js";
import { withRuntime } from "../lifetime.js";
import { complain, print } from "../output.js";
import { parseInput } from "../workflow-input.js";
import { loadAndTell } from "../workflow-output.js";

type AddFlags = Flags &
  Pick<NewSchedule, "name" | "timezone" | "missed" | "overlap"> & { input?: string; prompt?: string };

export function add(expression: string, path: string | undefined, flags: AddFlags): Promise<number> {
  const { name, timezone, missed, overlap, prompt, input } = flags;
  if (prompt === undefined ? !path : !prompt.trim())
    throw new UsageError("Name a workflow's path, or give a prompt with -p.");
  if (prompt && input) throw new UsageError("--input is for a workflow. Put it in the prompt, or drop -p.");
  return withRuntime(toOptions(flags, prompt && path), async (runtime) => {
    const what = prompt ? { task: { prompt } } : await workflowAt(runtime, String(path), input);
    print(
      describeSchedule(
        await addSchedule(runtime, { expression, name, timezone, missed, overlap, made_by: "user", ...what }),
      ),
    );
    return warnOfNoWorker(runtime.host);
  });
}

/** The schedule keeps the definition. It runs unwatched with the user's keys and network, and a model may edit the file. */
async function workflowAt(
  runtime: Runtime,
  path: string,
  input = "{}",
): Promise<Pick<NewSchedule, "workflow" | "task">> {
  const args = parseInput(input);
  const catalog = await loadAndTell(path, runtime);
  const tool = chooseTool(catalog, path, runtime);
  const isOwn = (file: string): boolean => file.startsWith(join(dirname(tool.holder), "/"));
  if (catalog.faults.some(({ severity, file }) => severity !== "warning" && isOwn(file)))
    throw new HandloomError(`${path} was not scheduled, since it would fail unwatched. Correct the errors above.`);
  return { workflow: tool.definition.name, task: { snapshot: tool.snapshot(), args } };
}

export function list(flags: Flags & { json?: boolean }): Promise<number> {
  return withRuntime(toOptions(flags), async ({ host }) => {
    const all = await listSchedules(host);
    print(flags.json ? JSON.stringify(all) : all.map(describeSchedule).join("\n") || "There are no schedules.");
    return warnOfNoWorker(host);
  });
}

async function warnOfNoWorker(host: Host): Promise<number> {
  const lack = await findLackOfWorker(host);
  if (lack) complain(lack);
  return 0;
}

const changing =
  (change: ScheduleChange) =>
  (id: string, flags: Flags): Promise<number> =>
    withRuntime(toOptions(flags), async ({ host }) => {
      print(await changeSchedule(host, await findSchedule(host, id), change));
      return 0;
    });

export const [pause, resume, remove] = [changing("pause"), changing("resume"), changing("remove")];
