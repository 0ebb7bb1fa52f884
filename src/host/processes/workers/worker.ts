import { fork } from "node:child_process";
import { formatDuration, MAX_WAIT, ToolError, unlessAborted, workerFile } from "../../../core/index.js";
import type { Environment } from "../../../settings/settings.js";
import { tether } from "../reaper.js";
import { newMark } from "../tree.js";
import type { Member } from "./pool.js";

export type Reply<Value> = { value: Value } | { error: string };

export interface Worker<Request, Value> extends Member {
  /** One request at a time. Starting up does not count towards `timeoutMs`, and 0 is no limit. */
  ask(request: Request, timeoutMs?: number): Promise<Value>;
  pid?: number;
}

export class WorkerTimeoutError extends ToolError {}

const HEAP_MIB = 256;
const NODE_FLAGS = [`--max-old-space-size=${HEAP_MIB}`, "--disallow-code-generation-from-strings"];

/**
 * Starts `name.worker.ts`. It is a process, since a thread cannot be stopped inside native code such as SQLite,
 * and one that runs out of memory can take the whole program with it.
 */
export function startWorker<Request, Value>(name: string, variables: Environment = {}): Worker<Request, Value> {
  const mark = newMark();
  const child = fork(workerFile(name), {
    execArgv: NODE_FLAGS,
    env: { ...variables, [mark]: "1" },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
    // Ctrl+C is for us to handle.
    detached: true,
  });
  child.unref();
  child.channel?.unref();
  // One that is in an endless loop could not notice that its parent was killed. Until it is asked, it would.
  const { end } = tether(mark);

  let failure: Error | undefined;
  let pending: { resolve(reply: Reply<Value>): void; reject(error: Error): void } | undefined;
  const nextReply = (): Promise<Reply<Value>> =>
    new Promise((resolve, reject) => {
      pending = { resolve, reject };
      if (failure) reject(failure);
    });
  function stop(reason: Error): void {
    failure ??= reason;
    child.kill("SIGKILL");
    pending?.reject(failure);
  }
  child.on("message", (reply: Reply<Value>) => pending?.resolve(reply));
  child.on("error", stop);
  for (const event of ["exit", "error"]) child.on(event, () => void end());
  child.on("exit", () =>
    stop(
      new ToolError(
        `The ${name} worker ran out of memory (the limit is ${HEAP_MIB} MiB) or crashed. Try something smaller.`,
      ),
    ),
  );
  const ready = nextReply();

  return {
    async ask(request, timeoutMs = 0) {
      await ready;
      const late = new WorkerTimeoutError(
        `Timed out after ${formatDuration(timeoutMs)}. Try something that needs less work.`,
      );
      const timer = timeoutMs > 0 ? setTimeout(stop, timeoutMs, late) : undefined;
      child.send({ request });
      const reply = await nextReply().finally(() => clearTimeout(timer));
      if ("error" in reply) throw new ToolError(reply.error);
      return reply.value;
    },
    pid: child.pid,
    isAlive: () => !failure,
    close: async () => stop(new ToolError("Stopped, because Handloom is closing.")),
  };
}

/** Starts a worker for one request. */
export async function askOnce<Request, Value>(
  name: string,
  request: Request,
  { signal, timeoutMs, env }: { signal: AbortSignal; timeoutMs: number; env?: Environment },
): Promise<Value> {
  const worker = startWorker<Request, Value>(name, env);
  const keepAlive = setTimeout(() => {}, MAX_WAIT);
  try {
    return await unlessAborted(worker.ask(request, timeoutMs), signal);
  } finally {
    clearTimeout(keepAlive);
    await worker.close();
  }
}
