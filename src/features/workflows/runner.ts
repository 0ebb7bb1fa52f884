// Runs that no model asked for: served requests, and `handloom run`.

import { randomUUID } from "node:crypto";
import { dirname, resolve } from "node:path";
import type { Arguments, Call, Emit, Tool, ToolResult } from "../../core/index.js";
import { HandloomError, PermissionError, ToolError, UsageError } from "../../core/index.js";
import { createGate } from "../../dispatch/gate/gate.js";
import { textOf } from "../../expr/values.js";
import type { Host } from "../../host/host.js";
import { type RunOptions, runWorkflow, type WorkflowResult } from "../../workflow/engine/run.js";
import { isFolder } from "../../workflow/format/loader.js";
import type { Agency, Catalog, Component, Resource, Workflow } from "../../workflow/index.js";
import { createServices, type Services } from "../../workflow/services.js";
import type { CallOptions, FeatureContext } from "../feature.js";
import { catalogTools, workflowTool } from "./tools.js";

export interface Runner {
  /** For an agency, its entry agent. */
  workflow: Workflow;
  run(
    signal: AbortSignal,
    given: Pick<RunOptions, "request" | "session"> & Pick<Services, "reply">,
  ): Promise<WorkflowResult>;
  /** Runs a command until it ends or the signal aborts, and gives its exit code. `show` gets its output, redacted. */
  runApp(signal: AbortSignal, app: { command: string; cwd: string; show(text: string): void }): Promise<number>;
}

/** A request is checked by the workflow's own validations, its result is not for a model, and no turn will be undone. */
const NOT_FOR_A_RUN = ["repair", "validate", "checkpoint", "redact", "cap"] as const;

/** Rejects if the mode or a rule does not let the workflow run at all. */
export async function openRunner(context: FeatureContext, definition: Workflow | Agency, emit: Emit): Promise<Runner> {
  const { host, dispatcher } = context;
  const [workflow, agency] = "entry" in definition ? [definition.entry, definition] : [definition, undefined];
  const services = createServices(host);
  const annotations = { waits: true, inert: workflow.plan.every(onlyEvaluates) };
  const base = { ...workflowTool(definition, services), annotations };
  const nobody = async (): Promise<undefined> => undefined;
  const turn = context.beginTurn({ session: `runs of ${definition.file}`, title: base.name, emit, isDirect: true });
  const permit = await createGate(host)({ tool: base, args: {}, turn, ask: nobody });
  const onlyNotices: Emit = (event) => event.type === "notice" && turn.emit(event);

  return {
    workflow,

    async run(signal, { request, session, reply }) {
      const id = randomUUID();
      const own = reply ? { ...services, reply } : services;
      let result: WorkflowResult | undefined;
      const run: Tool["run"] = async (_, call) => {
        result = await runWorkflow(workflow, { services: own, agency, request, session, call });
        return { ok: result.success, text: textOf(result.data) };
      };
      const { cause, details, text } = await dispatcher.call(
        { id, name: base.name, arguments: { ...request?.query, ...request?.body } },
        { ...turn, id, signal, emit: onlyNotices },
        { tool: { ...base, run }, skip: NOT_FOR_A_RUN },
      );
      if (details.put_back)
        throw new PermissionError(
          `git would run a program outside the sandbox, so ${details.put_back.join(", ")} was put back.`,
        );
      if (cause || !result) throw cause ?? new ToolError(text);
      return result;
    },

    async runApp(signal, { command, cwd, show }) {
      const grant = await permit.authorize({ command: { text: command, cwd } });
      const output = host.secrets.stream();
      const defaults = Object.entries(workflow.settings.agentSettings?.env ?? {});
      const env = Object.fromEntries(defaults.filter(([name]) => services.env[name] === undefined));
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

/** Whether a resource has no action but its response, and so can change no file. */
function onlyEvaluates({ field, actions }: Resource): boolean {
  const steps = [...field.items("before"), ...field.items("after")];
  return actions.every((key) => key === "apiResponse") && steps.every(({ value }) => typeof value === "string");
}

export type Runnable = Agency | Workflow | Component;

export function chooseRunnable(catalog: Catalog, path: string, { settings, paths }: Host): Runnable {
  const wholes = [...catalog.agencies, ...catalog.workflows];
  const candidates: Runnable[] = wholes.length > 0 ? wholes : catalog.components.map(({ component }) => component);
  const [first, second] = candidates;
  if (second) {
    const files = candidates.map(({ file }) => paths.show(file)).join(", ");
    throw new UsageError(`${path} holds more than one thing to run. Name one of ${files}.`);
  }
  const root = resolve(settings.cwd, path);
  // What loaded from deeper down must not stand in for a workflow that is broken.
  const isNamed = first && (isFolder(root) ? dirname(first.file) === root : wholes.length > 0);
  if (!isNamed && catalog.faults.some(({ severity }) => severity === "fatal"))
    throw new HandloomError(`${path} cannot run. Correct the errors above.`);
  if (first) return first;
  throw new UsageError(`There is nothing to run in ${path}. Name a folder with a workflow.yaml or an agency.yaml.`);
}

/** One call as a model would make it, but with a result that is not cut to a page. */
export async function callOnce(
  context: FeatureContext,
  catalog: Catalog,
  runnable: Runnable,
  { args, ...listeners }: CallOptions & { args: Arguments },
): Promise<ToolResult> {
  // An agency's or a workflow's tool comes before those of its components.
  const [tool] = catalogTools(catalog, { ...context, warn() {} });
  if (!tool || ("settings" in runnable && runnable.plan.length === 0))
    throw new UsageError(`${runnable.name} only serves web routes. Run it without --input.`);
  return context.call(tool.name, args, { ...listeners, tool, skip: ["cap"], isDirect: true });
}
