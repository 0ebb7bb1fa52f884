// Requests whose runs go on after the answer, and the routes by which a client follows such a run.

import { createHash } from "node:crypto";
import type { Arguments } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import {
  answerRun,
  cancelRun,
  createCodec,
  endOf,
  jobFor,
  newRun,
  perform,
  RunConflict,
  type RunJob,
  type RunRecord,
  type RunWork,
  showRun,
  startRunWorker,
  UnknownRun,
} from "../../features/runs/index.js";
import { factsOf, type WorkflowTask, workflowWork } from "../../features/workflows/index.js";
import {
  decodePath,
  type HttpContext,
  type Middleware,
  methodNotAllowed,
  Refusal,
  splitTarget,
} from "../../host/net/server.js";
import { type Body, holdUploads, parseBody } from "../../host/net/server-body.js";
import { hasToken, refuseToken } from "../../host/net/server-guards.js";
import { receiveBody } from "../../host/net/server-receive.js";
import type { Lease } from "../../host/store/runs/lease.js";
import { tempFolderOf, variable } from "../../settings/settings.js";
import type { WorkflowRequest } from "../../workflow/index.js";
import { answerData, dataOf } from "./envelope.js";
import { limitQueue, MAX_QUEUED } from "./limits.js";
import type { SiteSessions } from "./sessions.js";
import type { Site } from "./site.js";

export const RUNS_PATH = "/_runs/";

const DEFAULT_CONCURRENCY = 8;
const APPROVER = "Send the token for approvals: HANDLOOM_APPROVAL_TOKEN if the server has one, else its own.";
const MAX_ANSWER_BYTES = 64 * 1024;

const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex");

export interface DurableRoutes {
  /** Stores the request as a run, and answers 202. */
  accept(c: HttpContext, request: WorkflowRequest, files: Body["files"]): Promise<Response>;
  answer: Middleware;
  countOpen(): Promise<Map<string, number>>;
  stop(): Promise<void>;
}

interface Parts {
  sessions: SiteSessions;
  isPublic(method: string, path: string): boolean;
  concurrency?: number;
}

export function createDurableRoutes(site: Site, { sessions, isPublic, concurrency }: Parts): DurableRoutes {
  const { runtime, host, runner, token, emit } = site;
  const { name, file } = runner.tool.definition;
  // Replicas have paths of their own, and share their runs by the workflow's name.
  const group = `server ${host.store.sharedAt ? name : file}`;
  const snapshot = runner.tool.snapshot();
  const approver = variable(host.settings.env, "APPROVAL_TOKEN")?.trim() || token;
  const stopping = new AbortController();
  const queue = async () => (await host.store.runs()).queue;
  const takePlace = limitQueue(async () => (await queue()).countQueued(group));

  async function take(): Promise<Lease | undefined> {
    for (const { id } of await (await queue()).unfinished({ group, due: true, limit: 4 })) {
      const lease = await (await queue()).take(id);
      if (lease) return lease;
    }
    return undefined;
  }

  /** A run of this very server needs no runtime of its own, and no loading. */
  async function work(lease: Lease): Promise<void> {
    const controls = { stopping: stopping.signal };
    const job = createCodec(host.settings.env, { isForShow: true }).decode<RunJob<WorkflowTask>>(lease.job);
    const isOwn = textOf({ ...job, task: job.task.snapshot }) === textOf(jobFor(runtime, snapshot, true));
    const own: RunWork = (...given) =>
      workflowWork(runtime, createCodec(host.settings.env).decode(lease.job), {
        tool: runner.tool,
        sessions: sessions.store,
        emit,
      })(...given);
    const { run } = await (isOwn
      ? perform(host, lease, own, controls)
      : (await import("../../runtime/jobs.js")).performJob(runtime, lease, { ...controls, emit }));
    site.onEnd(run);
  }

  const worker = startRunWorker({
    concurrency: concurrency || DEFAULT_CONCURRENCY,
    stopping: stopping.signal,
    take,
    work,
    warn: site.report,
  });

  /** A server shows only its own workflow's runs, and only by their whole ids. */
  async function find(id: string): Promise<RunRecord | undefined> {
    const run = await showRun(host, id).catch((error) =>
      error instanceof UnknownRun ? undefined : Promise.reject(error),
    );
    const isHere = host.store.sharedAt || run?.folder === host.settings.cwd;
    return run?.id === id && run.workflow === name && isHere ? run : undefined;
  }

  async function answerStatus(
    c: HttpContext,
    status: number,
    { id, status: state, questions }: RunRecord,
    mayAnswer: boolean,
  ): Promise<Response> {
    const { result, failure } = state === "done" || state === "failed" ? await endOf(host, id) : {};
    const output = result && (result.success ? dataOf(result) : host.secrets.redactDeep(dataOf(result)));
    const error =
      failure ??
      (state === "failed" ? { code: "RESOURCE_FAILED", message: "The workflow reported a failure." } : undefined);
    const data = {
      id,
      status: state,
      url: RUNS_PATH + id,
      questions: mayAnswer && questions?.length ? questions : undefined,
      output,
      error,
    };
    return answerData(c, status, data, state !== "failed" && state !== "cancelled");
  }

  async function change(id: string, verb: string, { note, question }: Arguments): Promise<void> {
    if (verb === "cancel") return site.onEnd(await cancelRun(host, id));
    const [said, key] = [note, question].map((value) => (value === undefined ? undefined : textOf(value)));
    await answerRun(host, id, { isApproved: verb === "approve", note: said, question: key, mayBeRepeat: true });
    worker.wake();
  }

  return {
    async accept(c, request, files) {
      await takePlace();
      // The server's token must not be stored, and a worker elsewhere does not have it.
      const kept = Object.entries(request.headers).filter(([, value]) => !token || !value.includes(token));
      const task: WorkflowTask = {
        name: runner.tool.name,
        snapshot,
        request: { ...request, headers: Object.fromEntries(kept) },
        uploads: await holdUploads(files),
        session: await sessions.hold(c),
      };
      const facts = factsOf(name, request);
      const given = request.headers["idempotency-key"];
      const key = given && digestOf(`${group} ${facts.route} ${given}`);
      const request_digest = key && digestOf(textOf([key, request.query, request.body, task.uploads]));
      const input = { ...request.query, ...request.body };
      const run = newRun(host, jobFor(runtime, task, true), { ...facts, request_digest }, input);
      const id = await (await queue()).add({ ...run, group, key: key || undefined });
      worker.wake();
      const first = key ? await showRun(host, id) : undefined;
      if (first && first.request_digest !== request_digest)
        throw new Refusal(422, "CONFLICT", "That Idempotency-Key came with another request. Send a new key.");
      c.env.outgoing.setHeader("location", RUNS_PATH + id).setHeader("preference-applied", "respond-async");
      return first
        ? answerStatus(c, 202, first, false)
        : answerData(c, 202, { id, status: "running", url: RUNS_PATH + id });
    },

    async answer(c) {
      const path = decodePath(splitTarget(c.env.incoming).rawPath).slice(RUNS_PATH.length);
      const [, id, verb] = /^([\w-]+)(?:\/(approve|reject|cancel))?$/.exec(path) ?? [];
      const method = verb ? "POST" : "GET";
      if (id && c.req.method !== method) return methodNotAllowed(c, [method]);
      const [isClient, isApprover] = [hasToken(c, token), hasToken(c, approver)];
      const run = id ? await find(id) : undefined;
      // Whoever started a run by a public route has only its id, which nobody can guess.
      const [, started = "", at = ""] = /^(\S+) (.*)/s.exec(run?.route ?? "") ?? [];
      const mayLook = isClient || isApprover || (at !== "" && isPublic(started, at));
      if (!(verb ? isApprover || (verb === "cancel" && isClient) : mayLook))
        refuseToken(c, verb ? APPROVER : undefined);
      if (!run) throw new Refusal(404, "NOT_FOUND", "There is no such run.");
      if (!verb) return answerStatus(c, 200, run, isClient || isApprover);

      const body = await receiveBody(c.env, MAX_ANSWER_BYTES, tempFolderOf(host.settings.env));
      const { fields } = await parseBody(body.read(), c.env.incoming);
      await change(run.id, verb, fields).catch((error) => {
        throw error instanceof RunConflict ? new Refusal(409, "CONFLICT", error.message) : error;
      });
      const now = await showRun(host, run.id);
      // The run may not have taken in the answer yet.
      const answered = run.questions?.filter(({ key }) => (fields.question ?? key) === key) ?? [];
      now.questions = now.questions?.filter(({ key }) => !answered.some((each) => each.key === key));
      return answerStatus(c, 200, now.status === "interrupted" ? { ...now, status: "running" } : now, true);
    },

    async countOpen() {
      const counts = new Map(["queued", "running", "waiting", "interrupted"].map((state) => [state, 0]));
      for (const { state } of await (await queue()).unfinished({ group, limit: 10 * MAX_QUEUED }))
        counts.set(state, (counts.get(state) ?? 0) + 1);
      return counts;
    },

    stop() {
      stopping.abort();
      return worker.done;
    },
  };
}
