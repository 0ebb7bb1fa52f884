// `handloom run` for a workflow with a server.

import { once } from "node:events";
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { setFlagsFromString } from "node:v8";
import { messageOf, UsageError } from "../../core/index.js";
import { chooseRunnable, loadWorkflows } from "../../features/workflows/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Agency, Catalog, Workflow } from "../../workflow/index.js";
import { startServer, type WorkflowServer } from "../workflow-server/server.js";
import { stopSignal } from "./lifetime.js";
import { complain, print, showNotice } from "./output.js";
import { tellFaults } from "./workflow-output.js";

const LOOK_MS = 200;
/** Left alone, V8 lets a busy server's garbage grow to twice the size of all the rest. */
const LEAN_HEAP = ["--semi-space-growth-factor=1", "--heap-growing-percent=50"];

interface Loaded {
  path: string;
  catalog: Catalog;
  runnable: Workflow | Agency;
}

export async function serve(runtime: Runtime, first: Loaded, port?: number, isDev = false): Promise<number> {
  for (const flag of LEAN_HEAP) setFlagsFromString(flag);
  const signal = stopSignal();
  let wanted = port;
  async function start({ catalog, runnable }: Omit<Loaded, "path">): Promise<WorkflowServer> {
    const server = await startServer(runtime, catalog, runnable, {
      port: wanted,
      emit: showNotice,
      report: complain,
      log: print,
    });
    if (wanted === 0) wanted = Number(new URL(server.urls[0] ?? "").port);
    for (const url of server.urls) print(`Serving ${runnable.name} at ${url}`);
    return server;
  }

  let [served, server]: [Omit<Loaded, "path">, WorkflowServer] = [first, await start(first)];
  for await (const catalog of isDev ? changesOf(first, runtime, signal) : []) {
    tellFaults(catalog, runtime);
    try {
      const runnable = chooseRunnable(catalog, first.path, runtime.host);
      if ("inputs" in runnable) throw new UsageError(`${runnable.name} is a component.`);
      await server.stop();
      server = await start({ catalog, runnable }).catch(async (error) => {
        server = await start(served);
        throw error;
      });
      served = { catalog, runnable };
    } catch (error) {
      complain(runtime.host.secrets.redact(`${messageOf(error)} The last version that loaded is still served.`));
    }
  }
  if (!signal.aborted) await once(signal, "abort");
  await server.stop();
  return 0;
}

/** Loads the path again when a file that was read, or its folder, has changed, and yields if any text differs. */
async function* changesOf({ path, catalog }: Loaded, runtime: Runtime, signal: AbortSignal): AsyncGenerator<Catalog> {
  const textsOf = (loaded: Catalog): Record<string, string> => {
    const { files, archives } = loaded.snapshot("", "");
    return { ...files, ...archives };
  };
  const watched = new Set<string>();
  let texts = textsOf(catalog);
  let seen = "";
  while (await sleep(LOOK_MS, true, { signal }).catch(() => false)) {
    for (const file of Object.keys(texts))
      watched
        .add(file)
        .add(dirname(file))
        .add(dirname(dirname(file)));
    const now = [...watched].map((each) => statSync(each, { throwIfNoEntry: false })?.ctimeMs).join();
    if (now === seen) continue;
    seen = now;
    // An editor that saves by renaming leaves a moment with no file.
    const fresh = await loadWorkflows(path, runtime).catch(() => undefined);
    if (!fresh || isDeepStrictEqual(textsOf(fresh), texts)) continue;
    texts = textsOf(fresh);
    yield fresh;
  }
}
