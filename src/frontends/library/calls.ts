import { type Arguments, type Emit, isRecord, UsageError } from "../../core/index.js";
import { answerRun, cancelRun, listRuns, type RunOutcome, showRun } from "../../features/runs/index.js";
import { chooseRunnable, chooseTool, loadWorkflows, plainData, runDurably } from "../../features/workflows/index.js";
import { followRun, resumeRun } from "../../runtime/jobs.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type Catalog, formatFault } from "../../workflow/index.js";
import type { RunAnswer, RunHistory, RunReport, Workflows } from "./types.js";

export function createCalls(runtime: Runtime): Workflows & RunHistory {
  const { host } = runtime;
  const { redact, redactDeep } = host.secrets;

  function reportOf({ run: { id, status, error, questions }, result }: RunOutcome): RunReport {
    return { id, status, output: result && redactDeep(plainData(result.data)), error, questions };
  }

  /** Nobody has printed the faults, so the error holds them. */
  async function choose<T>(path: string, pick: (catalog: Catalog) => T): Promise<[Catalog, T]> {
    const catalog = await loadWorkflows(path, runtime);
    try {
      return [catalog, pick(catalog)];
    } catch (error) {
      const fatal = catalog.faults.filter(({ severity }) => severity === "fatal").map(formatFault);
      throw fatal.length > 0 ? new UsageError(redact(fatal.join("\n"))) : error;
    }
  }

  async function answer(
    idStart: string,
    isApproved: boolean,
    { note, question, signal, onEvent }: RunAnswer = {},
  ): Promise<RunReport> {
    const id = await answerRun(host, idStart, { isApproved, note, question });
    return reportOf(await followRun(runtime, id, { signal, emit: onEvent }));
  }

  return {
    async validate(path) {
      const { workflows, agencies, components, faults } = await loadWorkflows(path, runtime);
      const names = [...agencies, ...workflows, ...components.map(({ component }) => component)].map(
        ({ name }) => name,
      );
      const told = faults.map(({ severity, file, line, message }) => ({
        severity: severity === "warning" ? severity : ("error" as const),
        file,
        line,
        message: redact(message),
      }));
      return { ok: names.length > 0 && told.every(({ severity }) => severity === "warning"), names, faults: told };
    },

    async run(path, input = {}, { signal, onEvent: emit } = {}) {
      if (!isRecord(input)) throw new UsageError("A workflow's input is an object.");
      const [, tool] = await choose(path, (catalog) => chooseTool(catalog, path, runtime));
      const args = plainData(input) as Arguments;
      return reportOf(
        await runDurably(runtime, tool, { args }, { origin: "library", signal, emit, ask: runtime.options.onAsk }),
      );
    },

    async serve(path, { port, log = () => {} } = {}) {
      const [catalog, runnable] = await choose(path, (loaded) => chooseRunnable(loaded, path, host));
      const { apiServer, webServer } =
        "inputs" in runnable ? {} : ("entry" in runnable ? runnable.entry : runnable).settings;
      if ("inputs" in runnable || !(apiServer || webServer))
        throw new UsageError(`${runnable.name} has no apiServer or webServer in its settings. Add one.`);
      const eachLine = (text: string): void => {
        for (const line of text.trimEnd().split("\n")) log(line);
      };
      const emit: Emit = (event) => event.type === "notice" && log(event.text);
      const { startServer } = await import("../workflow-server/server.js");
      const { urls, stop } = await startServer(runtime, catalog, runnable, {
        port,
        emit,
        report: log,
        log: eachLine,
        ownsProcess: false,
      });
      const detach = runtime.onClose(stop);
      return { url: String(urls[0]), close: () => stop().finally(detach) };
    },

    list: ({ limit = 50 } = {}) => listRuns(host, limit),
    show: (id) => showRun(host, id),
    approve: (id, options) => answer(id, true, options),
    reject: (id, options) => answer(id, false, options),
    resume: async (id, { signal, onEvent } = {}) => reportOf(await resumeRun(runtime, id, { signal, emit: onEvent })),
    cancel: (id) => cancelRun(host, id),
  };
}
