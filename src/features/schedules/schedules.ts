import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { type Arguments, attempt, plural, summarise, UsageError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { StoredSchedule } from "../../host/store/runs/schedules.js";
import { readText } from "../../workflow/format/yaml.js";
import type { FeatureContext } from "../feature.js";
import { createCodec, jobFor, type RunJob } from "../runs/index.js";
import type { WorkflowTask } from "../workflows/index.js";
import { checkTiming, nextFiring, type Timing } from "./times.js";

/** The task of a prompt's job. */
export interface PromptTask {
  prompt: string;
}

/** It is stored, so a field may be added, and never changed. */
export interface ScheduleFacts extends Timing {
  name: string;
  /** Of the firings that no worker saw in time, one is run late, or none. */
  missed: "run" | "skip";
  /** What becomes of a firing while the run before it has not ended. */
  overlap: "skip" | "allow";
  folder: string;
  made_by: "user" | "model";
  workflow?: string;
  input?: Arguments;
  prompt?: string;
}

export interface ScheduleBody extends ScheduleFacts {
  job: string;
}

export interface Schedule extends ScheduleFacts {
  id: string;
  status: "active" | "paused";
  next_at?: string;
  last_run?: string;
  skipped: number;
  /** A file of its workflow has changed on this machine since the schedule took it. */
  is_outdated?: true;
}

export interface NewSchedule
  extends Partial<Pick<ScheduleFacts, "name" | "timezone" | "missed" | "overlap" | "workflow">> {
  expression: string;
  task: PromptTask | WorkflowTask;
  made_by: ScheduleFacts["made_by"];
}

/** Its runs get the flags and the permission that this runtime has now. */
export async function addSchedule(context: FeatureContext, given: NewSchedule): Promise<Schedule> {
  const { host, cwd: folder } = context;
  const { task, made_by, workflow, missed = "run", overlap = "skip" } = given;
  const timing = checkTiming(given.expression, given.timezone);
  host.secrets.refresh();
  const what = host.secrets.redactDeep("prompt" in task ? task : { workflow, input: task.args });
  const name = host.secrets.redact(given.name ?? workflow ?? "") || summarise("prompt" in what ? what.prompt : "", 40);
  const job = createCodec(host.settings.env).encode(jobFor(context, task, made_by === "user" && !("prompt" in task)));
  const body = JSON.stringify({
    name,
    ...timing,
    missed,
    overlap,
    folder,
    made_by,
    ...what,
    job,
  } satisfies ScheduleBody);
  const [id, nextAt] = [randomBytes(4).toString("hex"), nextFiring(timing, Date.now()) as number];
  await (await host.store.runs()).schedules.add(id, nextAt, body);
  return scheduleOf({ id, nextAt, lastRun: null, skipped: 0, body });
}

function scheduleOf({ id, nextAt, lastRun, skipped, body }: StoredSchedule): Schedule {
  const { job, ...facts }: ScheduleBody = JSON.parse(body);
  const next_at = nextAt === null ? undefined : new Date(nextAt).toISOString();
  return {
    id,
    ...facts,
    status: next_at ? "active" : "paused",
    next_at,
    last_run: lastRun ?? undefined,
    skipped,
    ...(isOutdated(job) && { is_outdated: true }),
  };
}

export const OUTDATED = "its workflow has changed: add it again to run the new one";

/** A file that holds a secret is stored without it, and so cannot be compared. */
export function isOutdated(job: string): boolean {
  const { snapshot } = createCodec({}, { isForShow: true }).decode<RunJob<Partial<WorkflowTask>>>(job).task;
  const differs = ([path, text]: [string, string]): boolean =>
    !text.includes("[redacted:") && existsSync(path) && readText(path) !== text;
  return attempt(() => Object.entries(snapshot?.files ?? {}).some(differs)) ?? true;
}

/** The home folder holds those of every folder. With `isOwn`, only this folder's or this project's. */
export async function listSchedules({ store, settings }: Host, isOwn = false): Promise<Schedule[]> {
  const all = (await (await store.runs()).schedules.list()).map(scheduleOf);
  return all.filter(({ folder }) => !isOwn || store.sharedAt || folder === settings.cwd);
}

/** By its id, or by a name that only one has. */
export async function findSchedule(host: Host, key: string, isOwn = false): Promise<Schedule> {
  const all = await listSchedules(host, isOwn);
  const [found, another] = all.filter(({ id, name }) => id === key || name === key);
  if (another) throw new UsageError(`Several schedules are named ${key}. Give the id.`);
  if (found) return found;
  const known = all.map(({ id, name }) => `${id} (${name})`).join(", ") || "none";
  throw new UsageError(`There is no schedule ${key}. There are: ${known}.`);
}

export type ScheduleChange = "pause" | "resume" | "remove";

/** A resumed schedule does not make up for its pause. A run that has begun goes on. */
export async function changeSchedule(host: Host, schedule: Schedule, change: ScheduleChange): Promise<string> {
  const { schedules } = await host.store.runs();
  const { id, name, status } = schedule;
  if (change === "remove") await schedules.remove(id);
  else if (change === "pause") await schedules.setNext(id, null);
  else if (status === "paused") await schedules.setNext(id, nextFiring(schedule, Date.now()));
  return `Schedule ${id} (${name}) is ${change}d.`;
}

export function describeSchedule(schedule: Schedule): string {
  const { id, name, expression, timezone, next_at, last_run, skipped, is_outdated } = schedule;
  const next = next_at && `next ${new Date(next_at).toLocaleString("sv-SE", { timeZone: timezone })}`;
  const facts = [
    next ?? "paused",
    last_run && `last run ${last_run.slice(0, 8)}`,
    skipped && `${skipped} skipped`,
    is_outdated && OUTDATED,
  ];
  return `${id}  ${name}  "${expression}" ${timezone}  ${facts.filter(Boolean).join(", ")}`;
}

/** Undefined if there is no schedule to fire, or a worker to fire it. */
export async function findLackOfWorker(host: Host): Promise<string | undefined> {
  const active = (await listSchedules(host)).filter(({ status }) => status === "active").length;
  if (active === 0 || (await (await host.store.runs()).schedules.countWorkers()) > 0) return undefined;
  return `No worker is running, so ${plural(active, "schedule")} will not fire. Start one with: handloom worker`;
}
