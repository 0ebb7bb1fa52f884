// What a durable run needs in order to go on in any process. It is stored, so a field may be added, and never changed.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { type PermissionMode, stricter, type Turn } from "../../core/index.js";
import type { RunFacts } from "../../core/run.js";
import type { Host } from "../../host/host.js";
import type { NewRun } from "../../host/store/runs/queue.js";
import type { FeatureContext, RuntimeOptions } from "../feature.js";
import { createCodec } from "./codec.js";
import { abridge } from "./record.js";

const KEPT_OPTIONS = [
  ...["agent", "backend", "model", "baseUrl", "system", "thinking", "maxRounds", "maxCost", "until", "workflows"],
  ...["permission", "preset", "allow", "deny", "allowHosts", "addDirs", "trust", "toolSet"],
] as const;

export interface RunJob<Task = unknown> {
  machine: string;
  cwd: string;
  options: RuntimeOptions;
  /** Settings of the turn that made it, which a worker's variables must not loosen. */
  variables?: Record<string, string>;
  /** The loosest mode that it may ever run in. */
  mode: PermissionMode;
  /** False if a model had a hand in starting it. */
  isDirect: boolean;
  task: Task;
}

export type RunLabel = RunFacts & { input?: unknown };

/** A job with the flags and the permission that this runtime has now. */
export function jobFor<Task>(
  { options, host, cwd, toolSet }: FeatureContext,
  task: Task,
  isDirect: boolean,
): RunJob<Task> {
  const kept = Object.fromEntries(KEPT_OPTIONS.map((key) => [key, options[key as keyof RuntimeOptions]]));
  const lean = toolSet === "lean" && { toolSet };
  const { sandbox, tools } = host.settings;
  const limits = { HANDLOOM_SANDBOX: sandbox.mode, ...(!tools.bash.enabled && { HANDLOOM_ALLOW_BASH: "false" }) };
  const variables = isDirect ? undefined : limits;
  return { machine: hostname(), cwd, options: { ...kept, ...lean }, variables, mode: host.mode(), isDirect, task };
}

export function newRun(
  host: Host,
  job: RunJob,
  facts: Omit<RunFacts, "folder" | "started_at">,
  input: unknown,
): NewRun {
  host.secrets.refresh();
  const started = { ...host.secrets.redactDeep(facts), folder: job.cwd, started_at: new Date().toISOString() };
  const label: RunLabel = { ...started, input: abridge(input, host.secrets) };
  return { workflow: facts.workflow, job: createCodec(host.settings.env).encode(job), label: JSON.stringify(label) };
}

/** The options of a runtime in which to do a job. On another machine, the working folder is this process's own. */
export function optionsFor({ machine, cwd, options, variables }: RunJob, { settings, store }: Host): RuntimeOptions {
  const isHere = !store.sharedAt || (machine === hostname() && existsSync(cwd));
  return { ...options, cwd: isHere ? cwd : settings.cwd, env: { ...settings.env, ...variables } };
}

export function modeFor({ mode }: RunJob, host: Host): PermissionMode {
  return stricter(mode, host.mode());
}

export function turnFactsFor({ isDirect }: RunJob): Pick<Turn, "isDirect" | "isForModel"> {
  return { isDirect, isForModel: !isDirect };
}
