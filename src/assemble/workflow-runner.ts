// Runs that no model asked for. They pass the gate and the sandbox, but take no undo checkpoint and run no hooks.
import { randomUUID } from "node:crypto";
import { PermissionError } from "../core/errors.js";
import type { Emit } from "../core/event.js";
import { lazy } from "../core/lazy.js";
import type { Call } from "../core/tool.js";
import { pageBytesFor } from "../dispatch/cap.js";
import { createGate, type Pass } from "../dispatch/gate/gate.js";
import type { Agency, Resource, Workflow } from "../workflow/definitions.js";
import { type Result, type RunOptions, runWorkflow } from "../workflow/engine/run.js";
import { KINDS } from "../workflow/kinds/index.js";
import type { Services } from "../workflow/services.js";
import { workflowTool } from "../workflow/tools/workflow.js";
import type { Runtime } from "./types.js";
import { createWorkflowServices } from "./workflow-services.js";

export interface Runner {
  /** For an agency, its entry agent. */
  workflow: Workflow;
  run(signal: AbortSignal, given: Pick<RunOptions, "request" | "session"> & Pick<Services, "reply">): Promise<Result>;
  /** Runs a command until it ends or the signal aborts, and gives its exit code. `show` gets its output, redacted. */
  runApp(signal: AbortSignal, app: { command: string; cwd: string; show(text: string): void }): Promise<number>;
}

/** Rejects if the mode or a rule does not let the workflow run at all. */
export async function openRunner(runtime: Runtime, definition: Workflow | Agency, emit: Emit): Promise<Runner> {
  const { host } = runtime;
  const [workflow, agency] = "entry" in definition ? [definition.entry, definition] : [definition, undefined];
  const services = createWorkflowServices(runtime);
  const tool = workflowTool(definition, services);
  const gate = createGate(host);
  const nobody = async (): Promise<undefined> => undefined;
  const enter = (): Promise<Pass> => gate({ tool, args: {}, ask: nobody });
  await enter();

  const turn = runtime.beginTurn({ session: `runs of ${definition.file}`, title: tool.name, emit });
  const shared = { emit: turn.emit, ask: nobody, detach: new AbortController().signal, pageBytes: pageBytesFor(turn) };
  const isInert = workflow.plan.every(onlyEvaluates);

  function beginCall(signal: AbortSignal): Call {
    const id = randomUUID();
    // The verdict on the workflow as a whole cannot change, so only a run that touches something needs a pass.
    const pass = lazy(enter);
    const authorize: Call["authorize"] = async (access) => (await pass()).authorize(access);
    return { id, turn: { ...turn, id, signal }, signal, authorize, progress() {}, ...shared };
  }

  async function guardingGit(work: () => Promise<Result>): Promise<Result> {
    const { result, putBack } = await (await host.gitGuard()).around(work);
    if (putBack.length === 0) return result;
    throw new PermissionError(`git would run a program outside the sandbox, so ${putBack.join(", ")} was put back.`);
  }

  return {
    workflow,
    run(signal, { request, session, reply }) {
      const call = beginCall(signal);
      const options = { services: reply ? { ...services, reply } : services, agency, request, session, call };
      const work = (): Promise<Result> => runWorkflow(workflow, options);
      return isInert ? work() : guardingGit(work);
    },
    async runApp(signal, { command, cwd, show }) {
      await beginCall(signal).authorize({ command: { text: command, cwd } });
      const output = host.secrets.stream();
      const defaults = Object.entries(workflow.settings.agentSettings?.env ?? {});
      const env = Object.fromEntries(defaults.filter(([name]) => services.env[name] === undefined));
      const progress: Call["progress"] = ({ text = "" }) => show(output.push(text));
      const { code } = await host.shell.capture({ argv: ["sh", "-c", command], cwd, env }, { signal, turn, progress });
      show(output.flush());
      return code;
    },
  };
}

/** Whether a resource has no action but its response, and so can change no file. */
function onlyEvaluates({ field }: Resource): boolean {
  const steps = [...field.at("before").items(), ...field.at("after").items()];
  const hasAction = KINDS.some(({ key }) => key !== "apiResponse" && field.at(key).value !== null);
  return !hasAction && steps.every(({ value }) => typeof value === "string");
}
