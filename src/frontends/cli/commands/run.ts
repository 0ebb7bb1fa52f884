import { once } from "node:events";
import { type Arguments, fromJson, isRecord, messageOf, refuseDeepNesting, UsageError } from "../../../core/index.js";
import { textOf } from "../../../expr/values.js";
import { callOnce, chooseRunnable, loadWorkflows, openRunner, type Runner } from "../../../features/workflows/index.js";
import { decodeText } from "../../../host/files/encoding.js";
import { readRegular } from "../../../host/files/regular.js";
import type { Host } from "../../../host/host.js";
import { type Environment, variable } from "../../../settings/settings.js";
import type { WorkflowRequest } from "../../../workflow/definitions.js";
import { createRequest } from "../../../workflow/engine/request.js";
import { formatFault } from "../../../workflow/format/field.js";
import type { WorkflowSettings } from "../../../workflow/format/schemas.js";
import { type Flags, parsePort, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { complain, print, showNotice } from "../output.js";
import { readPiped } from "../stdin.js";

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
  const args = fromJson(text.trim());
  refuseDeepNesting(args);
  if (isRecord(args)) return args;
  throw new UsageError(`--input is not a JSON object. Write one such as --input '{"input": "hello"}'.`);
}

// The requests of workflows that are fed by a file or by a bot's message, not by a server.

type Input = NonNullable<WorkflowSettings["input"]>;

interface InputFile {
  path: string;
  content?: string;
}

const MAX_FILE_BYTES = 10_000_000;

/** Undefined for a workflow that takes no file. */
export async function fileRequest(
  host: Host,
  input: Input,
  flag: string | undefined,
): Promise<WorkflowRequest | undefined> {
  if (!input.sources?.includes("file")) return undefined;
  const named = flag || variable(host.settings.env, "FILE_PATH") || input.file?.path;
  const { path, content: given }: InputFile = named ? { path: named } : await pipedFile();
  const content = given ?? (await readInputFile(host, path));
  const body = { path, content, filePath: path, fileContent: content };
  return createRequest({ path: "/file", body, file: { path, content } });
}

export async function botRequest(env: Environment, input: Input): Promise<WorkflowRequest> {
  if (input.bot?.executionType !== "stateless")
    throw new UsageError("Handloom has no polling bots. Set input.bot.executionType to stateless.");
  const piped = variable(env, "BOT_MESSAGE") ? "" : await readPiped();
  const given = objectIn(piped) ?? { message: piped };
  const field = (key: string, name: string): string => textOf(given[key]) || (variable(env, `BOT_${name}`) ?? "");
  const body = {
    message: field("message", "MESSAGE"),
    chatId: field("chatId", "CHAT_ID"),
    userId: field("userId", "USER_ID"),
    platform: field("platform", "PLATFORM"),
  };
  if (!body.message)
    throw new UsageError('The bot has no message. Pipe in {"message": "hello"}, or set HANDLOOM_BOT_MESSAGE.');
  return createRequest({ path: `/bot/${body.platform}`, body });
}

/** Text, `{path, content}` or `{path}`. JSON with other keys is a document like any other. */
async function pipedFile(): Promise<InputFile> {
  const text = await readPiped();
  if (!text) throw new UsageError("This workflow takes a file. Name one with --file, or pipe its text in.");
  const { path, content, ...others } = objectIn(text) ?? {};
  if (!(path || content) || Object.keys(others).length > 0) return { path: "", content: text };
  return { path: textOf(path), content: textOf(content) || undefined };
}

async function readInputFile({ paths }: Host, name: string): Promise<string> {
  const path = paths.resolve(name);
  if (paths.isClosed(path)) throw new UsageError(`${name} is closed to reading. Name another file.`);
  const source = readRegular(path, name, MAX_FILE_BYTES);
  if (!source) throw new UsageError(`${name} does not exist. Name the input file with --file.`);
  if (source.size > MAX_FILE_BYTES) throw new UsageError(`${name} is over 10 MB. Split it.`);
  return decodeText(source.start);
}

function objectIn(text: string): Record<string, unknown> | undefined {
  const value = fromJson(text);
  return isRecord(value) ? value : undefined;
}
