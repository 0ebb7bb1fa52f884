import { once } from "node:events";
import { refuseDeepNesting } from "../../../core/bounds.js";
import { messageOf, UsageError } from "../../../core/errors.js";
import type { Arguments } from "../../../core/message.js";
import { isRecord, tryJson } from "../../../core/schema.js";
import { textOf } from "../../../expr/values.js";
import { callOnce, chooseRunnable, loadWorkflows, openRunner, type Runner } from "../../../features/workflows/index.js";
import type { Host } from "../../../host/host.js";
import { formatFault } from "../../../workflow/format/field.js";
import { type Flags, parsePort, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { complain, print, showNotice } from "../output.js";
import { botRequest, fileRequest } from "../workflow-inputs.js";

export function run(path: string, flags: Flags & { input?: string; port?: string; file?: string }): Promise<number> {
  if ([flags.input, flags.port, flags.file].filter((flag) => flag !== undefined).length > 1)
    throw new UsageError("--input, --port and --file are three ways to run a workflow. Give one of them.");
  const args = flags.input === undefined ? undefined : parseInput(flags.input);
  const port = flags.port === undefined ? undefined : parsePort(flags.port);

  return withRuntime(toOptions(flags), async (runtime) => {
    const { host } = runtime;
    const catalog = await loadWorkflows(path, runtime);
    for (const fault of catalog.faults)
      complain(host.secrets.redact(formatFault({ ...fault, file: host.paths.show(fault.file) })));
    const runnable = chooseRunnable(catalog, path, host);
    if (args)
      return finish(await callOnce(runtime, catalog, runnable, { args, signal: stopSignal(), emit: showNotice }));
    if ("inputs" in runnable) throw new UsageError(`${runnable.name} is a component. Give its inputs with --input.`);

    const runner = await openRunner(runtime, runnable, showNotice);
    const { apiServer, webServer, input } = runner.workflow.settings;
    if (flags.file !== undefined && !input?.sources?.includes("file"))
      throw new UsageError(`${runnable.name} takes no file. Add file to its settings.input.sources, or drop --file.`);
    if ((apiServer || webServer) && flags.file === undefined) return serve(host, runner, port);
    if (port !== undefined)
      throw new UsageError(`${runnable.name} has no apiServer or webServer in its settings. Add one, or drop --port.`);
    return runAlone(host, runner, flags.file);
  });
}

async function serve(host: Host, runner: Runner, port: number | undefined): Promise<number> {
  const signal = stopSignal();
  const { startServer } = await import("../../workflow-server/server.js");
  const server = await startServer({ host, runner, report: (text) => complain(host.secrets.redact(text)) }, port);
  for (const url of server.urls) print(`Serving ${runner.workflow.name} at ${url}`);
  if (!signal.aborted) await once(signal, "abort");
  await server.stop();
  return 0;
}

/** One run: for a bot's message, for a file, or with no request. A bot answers only through `botReply`. */
async function runAlone(host: Host, runner: Runner, file: string | undefined): Promise<number> {
  const { input = {} } = runner.workflow.settings;
  const { redact } = host.secrets;
  const isBot = input.sources?.includes("bot") && file === undefined;
  const request = isBot ? await botRequest(host.settings.env, input) : await fileRequest(host, input, file);
  const reply = isBot ? async (text: string): Promise<void> => print(redact(text)) : undefined;
  const { success, data } = await runner
    .run(stopSignal(), { request, reply })
    .catch((error) => ({ success: false, data: messageOf(error) }));
  return isBot && success ? 0 : finish({ ok: success, text: redact(textOf(data)) });
}

function finish({ ok, text }: { ok: boolean; text: string }): number {
  if (ok) print(text);
  else complain(text);
  return ok ? 0 : 1;
}

function parseInput(text: string): Arguments {
  const args = tryJson(text.trim());
  refuseDeepNesting(args);
  if (isRecord(args)) return args;
  throw new UsageError(`--input is not a JSON object. Write one such as --input '{"input": "hello"}'.`);
}
