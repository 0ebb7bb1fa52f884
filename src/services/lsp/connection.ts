import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { messageOf, ToolError } from "../../core/errors.js";
import { cleanOutput } from "../../core/output.js";
import { formatDuration, summarise } from "../../core/text.js";
import type { Host } from "../../host/host.js";
import { newMark } from "../../host/shell/processes.js";
import { createReaper } from "../../host/shell/reaper.js";

const REQUEST_MS = 30_000;
const RETRY_MS = 100;
const KEPT_CHARACTERS = 8000;
const METHOD_NOT_FOUND = -32601;
/** "Content modified" and "server cancelled". */
const ASK_AGAIN = [-32801, -32802];

/** The server gave no answer. The message is a sentence that names the server. */
export class ServerError extends ToolError {}

export class UnsupportedError extends ServerError {}

export interface Connection extends Pick<MessageConnection, "onRequest" | "onNotification" | "onUnhandledProgress"> {
  request<Result>(method: string, params: object, signal: AbortSignal): Promise<Result | null>;
  notify(method: string, params: object): void;
  hasEnded(): boolean;
  throwIfEnded(): void;
  close(): Promise<void>;
}

/** Runs a server in the sandbox, since it runs the project's code. It ends with Handloom, even after a `kill -9`. */
export async function connect(name: string, command: string, { shell, settings, secrets }: Host): Promise<Connection> {
  const { cwd } = settings;
  const mark = newMark();
  // gopls needs a cache, and the sandbox keeps its usual one read-only.
  const GOPLSCACHE = settings.env.GOPLSCACHE || join(settings.env.TMPDIR || "/tmp", `gopls-${process.getuid?.()}`);
  const { argv, env } = await shell.confine(["/bin/sh", "-c", command], { cwd, env: { [mark]: "1", GOPLSCACHE } });
  const reaper = createReaper("/usr/bin:/bin");
  reaper.hold(mark);
  const child = spawn(argv[0] ?? "", argv.slice(1), { cwd, env, detached: true });
  const rpc = speakWith(child);

  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
    // The cut line goes whole, since half a secret would not be recognised.
    if (stderr.length > KEPT_CHARACTERS) stderr = stderr.slice(-KEPT_CHARACTERS).replace(/^.*/, "");
  });
  const ended = new AbortController();
  for (const event of ["close", "error"]) child.on(event, () => ended.abort());
  // What a dead server left running would hold its pipes open.
  child.on("exit", () => void reaper.close());
  rpc.onError(([error]) => {
    stderr += `\nIts output is not the protocol: ${error.message}`;
    void reaper.close();
  });
  rpc.listen();

  const server = `The ${name} language server`;

  function throwIfEnded(): void {
    if (!ended.signal.aborted) return;
    const lastWords = secrets.redact(cleanOutput(stderr)).trim().split("\n").slice(-3).join(" ");
    throw new ServerError(`${server} has stopped${lastWords && ` (${summarise(lastWords, 300)})`}.`);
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
      const stop = AbortSignal.any([signal, timeout, ended.signal]);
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
    hasEnded: () => ended.signal.aborted,
    throwIfEnded,
    close: reaper.close,
  };
}

/** The library is kept from seeing the pipes break, which it would report by a rejection that nobody can catch. */
function speakWith(child: ChildProcessWithoutNullStreams): MessageConnection {
  const [input, output] = [new PassThrough(), new PassThrough()];
  input.pipe(child.stdin).on("error", () => {});
  const reader = new StreamMessageReader(child.stdout.pipe(output, { end: false }));
  // Its timer would keep Handloom alive after half a message.
  reader.partialMessageTimeout = 0;
  return createMessageConnection(reader, new StreamMessageWriter(input));
}

export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

function numberOf(error: unknown): number {
  return Number((error as { code?: unknown }).code);
}
