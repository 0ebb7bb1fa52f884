// Runs that no model asked for: served requests, and `handloom run`.

import { randomUUID } from "node:crypto";
import type { Call, Emit, Tool } from "../../core/index.js";
import { ToolError, warning } from "../../core/index.js";
import { createGate } from "../../dispatch/gate/gate.js";
import { textOf } from "../../expr/values.js";
import type { WorkflowResult } from "../../workflow/engine/run.js";
import type { Agency, Catalog, Resource, Workflow, WorkflowRequest } from "../../workflow/index.js";
import type { FeatureContext } from "../feature.js";
import { type RunFacts, type RunSummary, recorderOf } from "../runs/index.js";
import { NOT_FOR_A_REQUEST, refuseIfPutBack } from "./jobs.js";
import { record } from "./recorded.js";
import type { CatalogTool, RunExtras } from "./task.js";
import { workflowTool } from "./tools.js";

export interface Runner {
  /** For an agency, its entry agent. */
  workflow: Workflow;
  tool: CatalogTool;
  /** One run in memory, which leaves a record. */
  run(signal: AbortSignal, given: Omit<RunExtras, "journal">, id?: string): Promise<WorkflowResult>;
  /** Runs a command until it ends or the signal aborts, and gives its exit code. `show` gets its output, redacted. */
  runApp(signal: AbortSignal, app: { command: string; cwd: string; show(text: string): void }): Promise<number>;
}

export interface RunnerListeners {
  emit: Emit;
  /** Hears of each run that has ended. */
  onEnd(run: RunSummary): void;
}

/** Rejects if the mode or a rule does not let the workflow run at all. */
export async function openRunner(
  context: FeatureContext,
  catalog: Catalog,
  definition: Workflow | Agency,
  { emit, onEnd }: RunnerListeners,
): Promise<Runner> {
  const { host, dispatcher } = context;
  const workflow = "entry" in definition ? definition.entry : definition;
  const annotations = { waits: true, inert: workflow.plan.every(onlyEvaluates) };
  const base = { ...workflowTool(definition, catalog, context), annotations };
  const nobody = async (): Promise<undefined> => undefined;
  const turn = context.beginTurn({ session: `runs of ${definition.file}`, title: base.name, emit, isDirect: true });
  const permit = await createGate(host)({ tool: base, args: {}, turn, ask: nobody });
  const onlyNotices: Emit = (event) => event.type === "notice" && turn.emit(event);
  const recorder = recorderOf(host, (text) => turn.emit(warning(text)));

  return {
    workflow,
    tool: base,

    run(signal, { request, session, reply }, id = randomUUID()) {
      const args = { ...request?.query, ...request?.body };
      const recording = recorder.begin(id, factsOf(definition.name, request), args);
      const extras = { request: request ?? null, session, reply, journal: recording.journal };
      let result: WorkflowResult | undefined;
      const run: Tool["run"] = async (_, call) => {
        result = await base.start(args, call, extras);
        return { ok: result.success, text: textOf(result.data) };
      };
      async function work(): Promise<WorkflowResult> {
        const { cause, details, text } = await dispatcher.call(
          { id, name: base.name, arguments: args },
          { ...turn, id, signal, emit: onlyNotices },
          { tool: { ...base, run }, skip: NOT_FOR_A_REQUEST, isUnsupervised: true },
        );
        refuseIfPutBack(details);
        if (cause || !result) throw cause ?? new ToolError(text);
        return result;
      }
      return record(recording, work, signal, onEnd);
    },

    async runApp(signal, { command, cwd, show }) {
      const grant = await permit.authorize({ command: { text: command, cwd } });
      const output = host.secrets.stream();
      const defaults = Object.entries(workflow.settings.agentSettings?.env ?? {});
      const env = Object.fromEntries(defaults.filter(([name]) => host.settings.env[name] === undefined));
      const progress: Call["progress"] = ({ text = "" }) => show(output.push(text));
      const { code } = await host.shell.capture(
        { argv: ["/bin/sh", "-c", command], cwd, env, grant },
        { signal, turn, progress },
      );
      show(output.flush());
      return code;
    },
  };
}

/** Only a request that came over the network has an address. */
export function factsOf(workflow: string, request?: WorkflowRequest | null): Omit<RunFacts, "folder" | "started_at"> {
  if (!request?.ip) return { workflow, origin: "command" };
  return { workflow, origin: "request", route: `${request.method} ${request.path}`, request_id: request.id };
}

/** Whether a resource has no action but its response, and so can change no file. */
function onlyEvaluates({ field, actions }: Resource): boolean {
  const steps = [...field.items("before"), ...field.items("after")];
  return actions.every((key) => key === "apiResponse") && steps.every(({ value }) => typeof value === "string");
}
