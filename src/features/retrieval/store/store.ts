import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import type { Host } from "../../../host/host.js";
import { startWorker, type Worker } from "../../../host/processes/workers/worker.js";
import type { IndexRequest, Operations } from "./retrieval.worker.js";

type AfterFirst<List> = List extends [unknown, ...infer Rest] ? Rest : never;

/** Runs an operation on one index, in the worker. */
export type Index = <Name extends keyof Operations>(
  operation: Name,
  ...args: AfterFirst<Parameters<Operations[Name]>>
) => Promise<ReturnType<Operations[Name]>>;

const WORKER = {
  key: "retrieval",
  open: (): Worker<IndexRequest, unknown> => startWorker("retrieval"),
  size: 1,
  idleMs: 600_000,
};

/** Each working folder has indexes of its own, so that one project's passages never turn up in another. */
export function indexFolder({ settings: { home, cwd } }: Host): string {
  const hash = createHash("sha256").update(cwd).digest("hex");
  return join(home, "index", `${basename(cwd).slice(0, 40)}-${hash.slice(0, 16)}`);
}

export function openIndex(file: string, host: Host, signal: AbortSignal): Index {
  return (operation, ...args) =>
    host.pools.borrow(WORKER, signal, (worker) => worker.ask({ file, operation, args }) as Promise<never>);
}
