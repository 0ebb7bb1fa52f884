import { spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CancellationTokenSource, createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";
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
  const rpc = createMessageConnection(child.stdout, child.stdin);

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
  rpc.listen();

  function send<Result>(method: string, params: object, stop: AbortSignal): Promise<Result> {
    stop.throwIfAborted();
    const cancellation = new CancellationTokenSource();
    return new Promise((resolve, reject) => {
      function giveUp(): void {
        cancellation.cancel();
        reject(stop.reason);
      }
      const answer = rpc.sendRequest<Result>(method, params, cancellation.token);
      stop.addEventListener("abort", giveUp);
      answer.then(resolve, reject).finally(() => stop.removeEventListener("abort", giveUp));
    });
  }

  function explain(error: unknown, method: string, timeout: AbortSignal): ServerError {
    const server = `The ${name} language server`;
    if (ended.signal.aborted) {
      const lastWords = secrets.redact(cleanOutput(stderr)).trim().split("\n").slice(-3).join(" ");
      return new ServerError(`${server} has stopped${lastWords && ` (${summarise(lastWords, 300)})`}.`);
    }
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
      for (;;) {
        try {
          return await send<Result>(method, params, stop);
        } catch (error) {
          signal.throwIfAborted();
          const isBroken = !child.stdin.writable || !child.stdout.readable;
          // A broken pipe is noticed before the exit, which explains it.
          if (isBroken || ASK_AGAIN.includes(numberOf(error))) await sleep(RETRY_MS);
          if (!ASK_AGAIN.includes(numberOf(error))) throw explain(error, method, timeout);
        }
      }
    },
    notify(method, params) {
      // The next request reports a server that is gone.
      const attempt = async (): Promise<void> => rpc.sendNotification(method, params);
      attempt().catch(() => {});
    },
    hasEnded: () => ended.signal.aborted,
    close: reaper.close,
  };
}

function numberOf(error: unknown): number {
  return Number((error as { code?: unknown }).code);
}
