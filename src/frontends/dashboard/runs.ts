import { type Arguments, type Asker, type Details, type Emit, messageOf } from "../../core/index.js";
import { Refusal } from "../../host/net/server.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { ResourceProgress } from "../../workflow/engine/progress.js";
import type { RunView } from "./views.js";

/** The newest run of each workflow that the page has started. A run is a call of its tool, through the pipeline. */
export interface Runs {
  view(tool: string): RunView | undefined;
  start(tool: string, args: Arguments): void;
  /** `number` is the question's, so that a second click cannot approve the next one. */
  answer(tool: string, number: unknown, answer: string): void;
  cancel(tool: string): Promise<void>;
  close(): Promise<void>;
}

interface Run {
  view: RunView;
  stop: AbortController;
  ended?: Promise<void>;
  reply?(answer: string): void;
}

export function createRuns(runtime: Runtime, emit: Emit): Runs {
  const runs = new Map<string, Run>();
  let questions = 0;

  async function perform(run: Run, tool: string, args: Arguments): Promise<void> {
    const { view } = run;
    const { signal } = run.stop;
    const began = Date.now();
    const ask: Asker = ({ question: text, options, permission }) => {
      view.question = { number: ++questions, text, options, preview: permission?.preview, scope: permission?.scope };
      return new Promise((resolve) => {
        run.reply = resolve;
      });
    };
    const follow: Emit = (event) => {
      if (event.type === "tool_progress" && event.details?.resource) track(view, event.details as ResourceProgress);
      emit(event);
    };
    const { ok, text, details } = await runtime
      .call(tool, args, { signal, ask, emit: follow })
      .catch((error) => ({ ok: false, details: {} as Details, text: runtime.host.secrets.redact(messageOf(error)) }));
    const failure = signal.aborted ? "cancelled" : details.status === "waiting" ? "waiting" : "failed";
    const state = ok ? "done" : failure;
    Object.assign(view, { state, id: details.run, result: text, duration: Date.now() - began, question: undefined });
  }

  async function cancel(tool: string): Promise<void> {
    runs.get(tool)?.stop.abort();
    await runs.get(tool)?.ended;
  }

  return {
    view: (tool) => runs.get(tool)?.view,
    start(tool, args) {
      if (runs.get(tool)?.view.state === "running")
        throw new Refusal(409, "CONFLICT", `${tool} is running. Wait for its end, or cancel it.`);
      const run: Run = { view: { state: "running", resources: [] }, stop: new AbortController() };
      runs.set(tool, run);
      run.ended = perform(run, tool, args);
    },
    answer(tool, number, answer) {
      const run = runs.get(tool);
      if (!run?.view.question || run.view.question.number !== number)
        throw new Refusal(409, "CONFLICT", "That question is no longer open.");
      run.view.question = undefined;
      run.reply?.(answer);
    },
    cancel,
    close: async () => void (await Promise.all([...runs.keys()].map(cancel))),
  };
}

function track(view: RunView, { resource: id, agent, status: state, error }: ResourceProgress): void {
  const earlier = view.resources.find((each) => each.id === id && each.agent === agent);
  const startedAt = state === "running" || !earlier ? Date.now() : earlier.startedAt;
  const duration = state === "running" ? undefined : Date.now() - startedAt;
  view.resources = [
    ...view.resources.filter((each) => each !== earlier),
    { id, agent, state, startedAt, duration, error },
  ];
}
