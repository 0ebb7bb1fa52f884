import { type Arguments, defineTool, didYouMean, lines, objectOf, type Tool, ToolError } from "../../core/index.js";
import type { FeatureContext } from "../feature.js";
import type { ListedTool } from "../workflows/index.js";
import type { NewSchedule, ScheduleChange } from "./schedules.js";

const TEXT = { type: "string", minLength: 1 } as const;
const TRAITS = { clearance: "write", annotations: { unwatched: true, mainAgentOnly: true } } as const;

const CHANGES: [name: string, change: ScheduleChange, description: string][] = [
  ["cron_pause", "pause", "Pause a schedule."],
  ["cron_resume", "resume", "Resume a paused schedule."],
  ["cron_delete", "remove", "Delete a schedule."],
];

const load = (): Promise<typeof import("./schedules.js")> => import("./schedules.js");

export function scheduleTools(context: FeatureContext): Tool[] {
  return [cronCreate(context), cronList(context), ...CHANGES.map((change) => cronChange(context, ...change))];
}

const cronCreate = (context: FeatureContext): Tool =>
  defineTool({
    ...TRAITS,
    name: "cron_create",
    description: "Schedule a prompt, or one of your workflow tools, to run again and again. The user is asked first.",
    parameters: objectOf(["name", "expression"], {
      name: TEXT,
      expression: { ...TEXT, description: "Cron: five fields, or six with seconds first" },
      task_prompt: { ...TEXT, description: "Runs in a new session, so it must stand alone" },
      workflow: { ...TEXT, description: "In place of task_prompt" },
      input: { type: "object", description: "The workflow's arguments" },
      timezone: { ...TEXT, description: "IANA name. Default: this machine's" },
    }),
    synonyms: { expression: ["cron", "schedule"], task_prompt: ["prompt", "task"], timezone: ["tz"] },
    // A schedule that cannot be made is not worth a question.
    async mend(args) {
      whatToRun(context, args);
      return { ...args, ...(await import("./times.js")).checkTiming(args.expression, args.timezone) };
    },
    access: () => ({ asks: "a schedule runs when nobody is watching" }),
    preview: async ({ expression, timezone, task_prompt, workflow, input = {} }) =>
      `At "${expression}" (${timezone}), in ${context.host.mode()} mode:\n${task_prompt ?? `${workflow} ${JSON.stringify(input)}`}`,

    async run({ name, expression, timezone, ...rest }) {
      const { addSchedule, describeSchedule, findLackOfWorker } = await load();
      const schedule = await addSchedule(context, {
        name,
        expression,
        timezone,
        made_by: "model",
        ...whatToRun(context, rest),
      });
      return lines(describeSchedule(schedule), (await findLackOfWorker(context.host)) ?? "");
    },
  });

/** Only a workflow that the user loaded, and as it is now: one that the model wrote could read the user's keys. */
function whatToRun(
  { registry }: FeatureContext,
  { task_prompt: prompt, workflow, input = {} }: { task_prompt?: string; workflow?: string; input?: object },
): Pick<NewSchedule, "task" | "workflow"> {
  if (!prompt === !workflow) throw new ToolError("Give either task_prompt or workflow.");
  if (prompt) return { task: { prompt } };
  const loaded = registry.all().filter((tool): tool is ListedTool => "snapshot" in tool);
  const tool = loaded.find((each) => [each.name, each.workflow].includes(String(workflow)));
  const names = loaded.map(({ name }) => name);
  if (!tool)
    throw new ToolError(`${workflow} is not one of your workflow tools.${didYouMean(String(workflow), names)}`);
  return {
    workflow: tool.workflow,
    task: { name: tool.name, snapshot: tool.snapshot(), args: input as Arguments },
  };
}

const cronList = ({ host }: FeatureContext): Tool =>
  defineTool({
    name: "cron_list",
    description: "List this project's schedules.",
    parameters: objectOf([], {}),
    clearance: "read",

    async run() {
      const { listSchedules, describeSchedule, findLackOfWorker } = await load();
      const all = await listSchedules(host, true);
      if (all.length === 0) return "There are no schedules.";
      const rows = all.map((each) => `${describeSchedule(each)}\n  ${each.prompt ?? `workflow ${each.workflow}`}`);
      return lines(...rows, (await findLackOfWorker(host)) ?? "");
    },
  });

const cronChange = ({ host }: FeatureContext, name: string, change: ScheduleChange, description: string): Tool =>
  defineTool({
    ...TRAITS,
    name,
    description,
    parameters: objectOf(["cron_id"], { cron_id: TEXT }),
    synonyms: { cron_id: ["id", "name"] },
    async access({ cron_id }) {
      const { made_by } = await (await load()).findSchedule(host, cron_id, true);
      if (change === "resume") return { asks: "a schedule runs when nobody is watching" };
      return made_by === "user" ? { asks: "the user made this schedule" } : {};
    },
    async preview({ cron_id }) {
      const { describeSchedule, findSchedule } = await load();
      return describeSchedule(await findSchedule(host, cron_id, true));
    },

    async run({ cron_id }) {
      const { changeSchedule, findSchedule } = await load();
      return changeSchedule(host, await findSchedule(host, cron_id, true), change);
    },
  });
