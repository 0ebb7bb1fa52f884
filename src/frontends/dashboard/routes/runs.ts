import { type Emit, messageOf, warning } from "../../../core/index.js";
import {
  answerRun,
  cancelRun,
  listRuns,
  RunConflict,
  type RunControls,
  showRun,
  UnknownRun,
} from "../../../features/runs/index.js";
import { Refusal } from "../../../host/net/server.js";
import { followRun, resumeRun } from "../../../runtime/jobs.js";
import type { Runtime } from "../../../runtime/runtime.js";
import { type Handler, notFound, type RouteTable } from "../router.js";

const LISTED = 200;

/** A run that the page answers or resumes goes on in this process, and is left to a worker when that ends. */
export function runRoutes(runtime: Runtime, emit: Emit): { routes: RouteTable; close(): Promise<void> } {
  const { host } = runtime;
  const stopping = new AbortController();
  const controls: RunControls & { emit: Emit } = { stopping: stopping.signal, emit };
  const working = new Set<Promise<unknown>>();

  function goOn(run: Promise<unknown>): void {
    const work = run
      .catch((error) => emit(warning(host.secrets.redact(messageOf(error)))))
      .finally(() => working.delete(work));
    working.add(work);
  }

  const explained =
    (handle: Handler): Handler =>
    async (asked) => {
      try {
        return await handle(asked);
      } catch (error) {
        if (error instanceof UnknownRun) notFound(error.message);
        throw error instanceof RunConflict ? new Refusal(409, "CONFLICT", error.message) : error;
      }
    };

  const routes: RouteTable = {
    "/api/runs": { GET: () => listRuns(host, LISTED) },
    "/api/runs/*": {
      GET: explained(({ name }) => showRun(host, name)),
      DELETE: explained(async ({ name }) => void (await cancelRun(host, name))),
    },
    "/api/runs/*/answer": {
      POST: explained(async ({ name, body: { isApproved, note, question } }) => {
        const decision = {
          isApproved: isApproved === true,
          note: note ? String(note) : undefined,
          question: String(question),
        };
        goOn(followRun(runtime, await answerRun(host, name, decision), controls));
      }),
    },
    "/api/runs/*/resume": {
      POST: explained(async ({ name }) => goOn(resumeRun(runtime, (await showRun(host, name)).id, controls))),
    },
  };
  return {
    routes,
    async close() {
      stopping.abort();
      await Promise.all(working);
    },
  };
}
