import { messageOf, UsageError } from "../../../core/index.js";
import { textOf } from "../../../expr/values.js";
import { logLine, type RunSummary } from "../../../features/runs/index.js";
import { chooseRunnable, chooseTool, openRunner, runDurably } from "../../../features/workflows/index.js";
import type { Runtime } from "../../../runtime/runtime.js";
import type { Agency, Catalog, Workflow } from "../../../workflow/index.js";
import { type Flags, parsePort, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { complain, print, showNotice } from "../output.js";
import { botRequest, fileRequest, parseInput } from "../workflow-input.js";
import { loadAndTell, showOutcome } from "../workflow-output.js";

export function run(
  path: string,
  flags: Flags & { input?: string; port?: string; file?: string; dev?: boolean },
): Promise<number> {
  if ([flags.input, flags.port, flags.file].filter((flag) => flag !== undefined).length > 1)
    throw new UsageError("--input, --port and --file are three ways to run a workflow. Give one of them.");
  const args = flags.input === undefined ? undefined : parseInput(flags.input);
  const port = flags.port === undefined ? undefined : parsePort(flags.port);

  return withRuntime(toOptions(flags), async (runtime) => {
    const catalog = await loadAndTell(path, runtime);
    const runnable = chooseRunnable(catalog, path, runtime.host);
    const { apiServer, webServer, input } =
      "inputs" in runnable ? {} : ("entry" in runnable ? runnable.entry : runnable).settings;
    const isServed = (apiServer || webServer) && flags.file === undefined && !args;
    if (flags.dev && !isServed) complain("warning: --dev reloads a server. This runs once.");
    if (args) {
      const controls = { origin: "command", signal: stopSignal(), emit: showNotice } as const;
      return showOutcome(runtime, await runDurably(runtime, chooseTool(catalog, path, runtime), { args }, controls));
    }
    if ("inputs" in runnable) throw new UsageError(`${runnable.name} is a component. Give its inputs with --input.`);
    if (flags.file !== undefined && !input?.sources?.includes("file"))
      throw new UsageError(`${runnable.name} takes no file. Add file to its settings.input.sources, or drop --file.`);
    if (isServed)
      return (await import("../workflow-serve.js")).serve(runtime, { path, catalog, runnable }, port, flags.dev);
    if (port !== undefined)
      throw new UsageError(`${runnable.name} has no apiServer or webServer in its settings. Add one, or drop --port.`);
    return runAlone(runtime, catalog, runnable, flags.file);
  });
}

/** One run: for a bot's message, for a file, or with no request. A bot answers only through `botReply`. */
async function runAlone(
  runtime: Runtime,
  catalog: Catalog,
  runnable: Workflow | Agency,
  file?: string,
): Promise<number> {
  const { host } = runtime;
  const { redact } = host.secrets;
  const onEnd = (run: RunSummary): void => complain(redact(logLine({ ...run, error: undefined })));
  const runner = await openRunner(runtime, catalog, runnable, { emit: showNotice, onEnd });
  const { input = {} } = runner.workflow.settings;
  const isBot = input.sources?.includes("bot") && file === undefined;
  const request = isBot ? await botRequest(host.settings.env, input) : await fileRequest(host, input, file);
  const signal = stopSignal();
  if (runner.tool.mayWait && !isBot) {
    const controls = { origin: "command", signal, emit: showNotice } as const;
    return showOutcome(runtime, await runDurably(runtime, runner.tool, request ? { request } : { args: {} }, controls));
  }
  const reply = isBot ? async (text: string): Promise<void> => print(redact(text)) : undefined;
  const { success, data } = await runner
    .run(signal, { request, reply })
    .catch((error) => ({ success: false, data: messageOf(error) }));
  if (!isBot || !success) (success ? print : complain)(redact(textOf(data)));
  return success ? 0 : 1;
}
