import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { formatDuration, messageOf, summarise, ToolError, unlessAborted } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import { keepLastWords } from "../../../host/processes/companion.js";
import { tempFolderOf } from "../../../settings/settings.js";
import { BoundedReader } from "./reader.js";

const REQUEST_MS = 30_000;
const RETRY_MS = 100;
const METHOD_NOT_FOUND = -32601;
/** "Content modified" and "server cancelled". */
const ASK_AGAIN = [-32801, -32802];

/** The server gave no answer. The message is a sentence that names the server. */
export class ServerError extends ToolError {}

export class UnsupportedError extends ServerError {}

export interface LspConnection extends Pick<MessageConnection, "onRequest" | "onNotification" | "onUnhandledProgress"> {
  request<Result>(method: string, params: object, signal: AbortSignal): Promise<Result | null>;
  notify(method: string, params: object): void;
  hasEnded(): boolean;
  throwIfEnded(): void;
  close(): Promise<void>;
}

/** Runs a server in the sandbox, since it runs the project's code. It ends with Handloom, even after a `kill -9`. */
export async function connect(
  name: string,
  command: string,
  { shell, settings, secrets }: Host,
): Promise<LspConnection> {
  // gopls needs a cache, and the sandbox keeps its usual one read-only.
  const GOPLSCACHE = settings.env.GOPLSCACHE || join(tempFolderOf(settings.env), `gopls-${process.getuid?.()}`);
  const { child, ended, end } = await shell.startCompanion(command, { cwd: settings.cwd, env: { GOPLSCACHE } });
  const lastWords = keepLastWords(child.stderr);
  let fault: string | undefined;
  function fail(reason: string): void {
    fault = reason;
    void end();
  }
  const rpc = speakWith(child, fail);
  rpc.onError(([error]) => fail(`Its output is not the protocol: ${error.message}`));
  rpc.listen();

  const server = `The ${name} language server`;

  function throwIfEnded(): void {
    if (!ended.aborted) return;
    const cause = secrets.redact([...lastWords(3), fault].join(" ").trim());
    throw new ServerError(`${server} has stopped${cause && ` (${summarise(cause, 300)})`}.`);
  }

  function explain(error: unknown, method: string, timeout: AbortSignal): ServerError {
    if (timeout.aborted) return new ServerError(`${server} gave no answer in ${formatDuration(REQUEST_MS)}.`);
    if (numberOf(error) === METHOD_NOT_FOUND) return new UnsupportedError(`${server} does not offer ${method}.`);
    return new ServerError(`${server} says: ${messageOf(error).trim().replace(/\.$/, "")}.`);
  }

  return {
    onRequest: rpc.onRequest,
    onNotification: rpc.onNotification,
    onUnhandledProgress: rpc.onUnhandledProgress,
    async request<Result>(method: string, params: object, signal: AbortSignal) {
      const timeout = AbortSignal.timeout(REQUEST_MS);
      const stop = AbortSignal.any([signal, timeout, ended]);
      const cancellation = new CancellationTokenSource();
      for (;;) {
        try {
          return await unlessAborted(rpc.sendRequest<Result>(method, params, cancellation.token), stop);
        } catch (error) {
          if (stop.aborted) cancellation.cancel();
          signal.throwIfAborted();
          throwIfEnded();
          if (!ASK_AGAIN.includes(numberOf(error))) throw explain(error, method, timeout);
          await sleep(RETRY_MS);
        }
      }
    },
    notify: (method, params) => void rpc.sendNotification(method, params),
    hasEnded: () => ended.aborted,
    throwIfEnded,
    close: end,
  };
}

/** The library is kept from seeing the pipes break, which it would report by a rejection that nobody can catch. */
function speakWith(child: ChildProcessWithoutNullStreams, fail: (reason: string) => void): MessageConnection {
  const [input, output] = [new PassThrough(), new PassThrough()];
  input.pipe(child.stdin).on("error", () => {});
  const reader = new BoundedReader(child.stdout.pipe(output, { end: false }), fail);
  return createMessageConnection(reader, new StreamMessageWriter(input));
}

function numberOf(error: unknown): number {
  return Number((error as { code?: unknown }).code);
}
