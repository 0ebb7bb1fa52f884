// Whenever a command begins or ends, in any process, whatever changed since the last such moment is filed under one of
// the commands in progress, or dropped if there was none. So each change is recorded once, however calls overlap.
import { createQueue, type Turn } from "../../core/index.js";
import type { Job } from "../shell/types.js";
import { withLocks } from "../store/lock.js";
import { record, type UndoArchive, untilFree } from "./archive.js";
import {
  type CallRow,
  callsIn,
  intentsOf,
  isAttended,
  mayChangeAnything,
  register,
  release,
  turnOf,
  unregister,
} from "./calls.js";
import { CLOCK_TICK_MS, describeUnsaved, markMovedIn } from "./coverage.js";
import { withGitValues } from "./git/record.js";
import { createScanner, type Scanner } from "./scan.js";
import { type Change, groupBy, isFileError, statsAt } from "./state.js";

export interface CheckpointRequest {
  /** The id of the call that this is for. Without one, the checkpoint holds off pruning by a row of its own. */
  call?: string;
  /** Looks at every file, and asks after every job. */
  isThorough?: boolean;
  isIdle?: boolean;
  /** The changes are nobody's, as undo's own are. */
  isDisowned?: boolean;
  /** Runs in the transaction that stores it. */
  alongside?(): void;
}

export type Checkpoint = (request: CheckpointRequest) => Promise<void>;

export interface Checkpoints extends Pick<Scanner, "uncopied" | "busy" | "close"> {
  /** No other checkpoint of this workspace is taken, in any process, while `work` runs. */
  exclusively<T>(work: (checkpoint: Checkpoint) => Promise<T>): Promise<T>;
  /** Whether a job, or a killed command, is over and not yet filed. */
  hasEndedCalls(): Promise<boolean>;
  /** Whether a command has run since every file was looked at. */
  isUnaudited(): boolean;
  /** How long to wait before looking at every file again, so that it takes little of the time. */
  auditDueIn(): number;
}

export interface CheckpointParts extends UndoArchive {
  roots: string[];
  /** Stops a checkpoint halfway. */
  signal: AbortSignal;
  jobs(): Promise<Job[]>;
  /** Hears of what was filed under a call, and of the gaps in it. */
  onFiled(call: CallRow, changes: Change[], gaps: string[]): void;
}

/** How often a running command's row says so, and how much longer than that the command may have lived. */
export const HEARTBEAT_MS = 1000;
const GRACE_MS = 3 * HEARTBEAT_MS;
export const JOBS_POLL_MS = 2000;
const AUDIT_DUTY = 20;

export function createCheckpoints(parts: CheckpointParts): Checkpoints {
  const { db, contents, scope, signal } = parts;
  const { workspace } = scope;
  const scanner = createScanner(db, contents, scope);
  const inTurn = createQueue();
  /** The first command of each turn since the last audit. */
  let unaudited: CallRow[] = [];
  let [auditDueAt, polledAt] = [0, -Infinity];

  /** When each of these calls that has ended did so, at the latest. */
  async function endsOf(calls: CallRow[], isThorough?: boolean): Promise<Map<CallRow, number>> {
    const killed = calls.filter((call) => call.kind === "command" && !isAttended(call));
    const ends = new Map(killed.map((call) => [call, call.seen + GRACE_MS]));
    const jobCalls = calls.filter(({ kind }) => kind === "job");
    if (jobCalls.length === 0 || (!isThorough && performance.now() - polledAt < JOBS_POLL_MS)) return ends;
    polledAt = performance.now();
    const jobs = await parts.jobs();
    for (const call of jobCalls) {
      const job = jobs.find(({ id }) => id === call.job);
      if (job?.state === "running") db.run("UPDATE calls SET seen = ? WHERE id = ?", Date.now(), call.id);
      else ends.set(call, Math.max(call.seen, call.at + (job?.elapsedMs ?? 0)) + GRACE_MS);
    }
    return ends;
  }

  async function take(request: CheckpointRequest): Promise<void> {
    const { isThorough = false, isIdle = false, isDisowned } = request;
    const calls = isDisowned ? [] : callsIn(db, workspace).filter(mayChangeAnything);
    const ends = await endsOf(calls, isThorough || isIdle);
    const commands = calls.filter(({ kind }) => kind === "command");
    const own = commands.filter((call) => call.pid === process.pid && !ends.has(call));
    const owner =
      own.find(({ id }) => id === request.call) ??
      [own, commands, calls.filter((call) => !ends.has(call)), calls].find(({ length }) => length > 0)?.at(-1);
    const roots = [...new Set([parts.roots, ...calls.map((call): string[] => JSON.parse(call.roots))].flat())];

    const began = performance.now();
    const wantsChanges = !!owner || (isThorough && unaudited.length > 0);
    const moment = { isOwned: !!owner, isBetweenCalls: own.length === 0, isIdle };
    const scanned = await scanner.scan({ roots, isFull: isThorough, wantsChanges, signal, ...moment });

    // A file tool records its own files.
    const writes = scanned.changes.length > 0 ? callsIn(db, workspace).filter(({ kind }) => kind === "write") : [];
    const named = new Set(writes.flatMap(intentsOf).map(({ path }) => path));
    const found = groupBy(scanned.changes, (change) =>
      named.has(change.path) ? undefined : (scanned.unannounced.has(change) && commandBehind(change)) || owner,
    );
    const filed = [...found].map(([call, all]) => {
      const marked = markMovedIn(markLate(all, ends.get(call)), call.at);
      const changes = withGitValues(marked, { contents, tree: scanner.tree, roots });
      return { call, changes, gaps: describeUnsaved(changes, scope.show) };
    });
    scanned.commit(() => {
      for (const { call, changes, gaps } of filed) {
        const afterwards = call.kind === "job" || call !== owner || ends.has(call);
        const saved = changes.filter(({ before }) => before.kind !== "unsaved");
        if (changes.length > 0) record(db, workspace, turnOf(call), { changes: saved, gaps, afterwards });
      }
      for (const { id } of ends.keys()) unregister(db, id);
      request.alongside?.();
    });

    if (scanned.wasFull) [unaudited, auditDueAt] = [[], began + (performance.now() - began) * AUDIT_DUTY];
    else if (owner && unaudited.at(-1)?.turn !== owner.turn) unaudited.push(owner);
    for (const { call, changes, gaps } of filed) parts.onFiled(call, changes, gaps);
  }

  /** No event said when such a change came, so its time has to. */
  function commandBehind({ after }: Change): CallRow | undefined {
    return unaudited.findLast(({ at }) => "ctime" in after && at - CLOCK_TICK_MS <= after.ctime);
  }

  return {
    exclusively(work) {
      async function checkpoint(request: CheckpointRequest): Promise<void> {
        await untilFree(db);
        if (request.call) return take(request);
        const id = register(db, workspace, NO_TURN, "scan");
        await take({ ...request, alongside: () => unregister(db, id) }).finally(() => release(id));
      }
      const locks = { home: scope.settings.home, kind: "tree", keys: [workspace], signal } satisfies Parameters<
        typeof withLocks
      >[0];
      return inTurn(() => withLocks(locks, () => work(checkpoint)));
    },
    hasEndedCalls: async () => (await endsOf(callsIn(db, workspace), true)).size > 0,
    isUnaudited: () => unaudited.length > 0,
    auditDueIn: () => Math.max(auditDueAt - performance.now(), 0),
    uncopied: scanner.uncopied,
    busy: scanner.busy,
    close: scanner.close,
  };
}

const NO_TURN: Pick<Turn, "id" | "title"> = { id: "", title: "" };

/** A removal has no time of its own, and to take one back harms nothing. */
function markLate(changes: Change[], end: number | undefined): Change[] {
  if (end === undefined) return changes;
  return changes.map((change) => {
    try {
      return { ...change, isLate: (statsAt(change.path)?.ctimeMs ?? 0) > end };
    } catch (error) {
      if (isFileError(error)) return change;
      throw error;
    }
  });
}
