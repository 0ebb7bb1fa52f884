// Begins and ends the record of each call. A command takes a checkpoint on either side; a file tool names its files.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { nameSome, ToolError, type Turn } from "../../core/index.js";
import { record, untilFree } from "./archive.js";
import type { Intent } from "./calls.js";
import { callsIn, closeAbandonedWrites, mayChangeAnything, register, release, unregister } from "./calls.js";
import { type CheckpointParts, type Checkpoints, HEARTBEAT_MS } from "./checkpoints.js";
import { hashOf } from "./contents.js";
import { describeUnsaved, fitsAlone } from "./coverage.js";
import { type Pace, paceOf } from "./pace.js";
import { pruneArchive } from "./prune.js";
import { type FileState, isSame, outlineOf, statsAt, TOO_LARGE, unsaved } from "./state.js";

/** Asks the user whether to go on without a copy. */
export type Consent = (question: string) => Promise<boolean>;

export interface WriteOptions {
  /** The bytes that each path is about to get, by which a killed write is told from later work. Undefined is no file. */
  plan?: Map<string, Buffer | undefined>;
  consent?: Consent;
}

export interface RecordedCall {
  id: string;
  /** `job` is the one that the command has become, or left behind. */
  end(job?: number): Promise<void>;
}

export interface Recorder {
  beginCommand(turn: Turn): Promise<RecordedCall>;
  beginWrite(turn: Turn, files: string[], options: WriteOptions): Promise<RecordedCall>;
}

export function createRecorder(parts: CheckpointParts, checkpoints: Checkpoints): Recorder {
  const { db, contents, scope } = parts;
  const { workspace } = scope;
  let prunedFor: string | undefined;

  /** The row holds off pruning until `prepare` has said what kind of call it is. */
  async function begin(turn: Turn, prepare: (id: string) => Promise<RecordedCall["end"]>): Promise<RecordedCall> {
    await untilFree(db);
    if (prunedFor !== turn.id) {
      prunedFor = turn.id;
      await closeAbandonedWrites(db, contents);
      pruneArchive(parts);
    }
    const id = register(db, workspace, turn, "scan");
    const end = await prepare(id).catch((error) => {
      release(id);
      throw error;
    });
    // If the end fails the row stays, and a later checkpoint files the changes, as after a kill.
    return {
      id,
      end: (job) =>
        untilFree(db)
          .then(() => end(job))
          .finally(() => release(id)),
    };
  }

  const checkpoint = (call: string, alongside?: () => void): Promise<void> =>
    checkpoints.exclusively((take) => take({ call, alongside }));

  /** Around a file tool's write, so that no command is taken to have made it. */
  async function checkpointIfShared(call: string): Promise<void> {
    if (callsIn(db, workspace).some(mayChangeAnything)) await checkpoint(call);
  }

  async function stateAt(path: string, pace: Pace): Promise<FileState> {
    await pace();
    const stats = statsAt(path);
    if (!stats?.isFile()) return outlineOf(path, stats);
    return fitsAlone(scope, stats.size) ? contents.saveFile(path, stats, pace) : unsaved(stats, TOO_LARGE);
  }

  function beat(id: string): void {
    // The checkpoint after the command reports what is wrong with the archive.
    db.whenFree(() => db.run("UPDATE calls SET seen = ? WHERE id = ?", Date.now(), id)).catch(() => {});
  }

  return {
    beginCommand: (turn) =>
      begin(turn, async (id) => {
        const start = "UPDATE calls SET kind = 'command', at = ?1, seen = ?1, roots = ?2 WHERE id = ?3";
        await checkpoint(id, () => db.run(start, Date.now(), JSON.stringify(parts.roots), id));
        const heartbeat = setInterval(beat, HEARTBEAT_MS, id).unref();
        function end(job?: number): void {
          if (job === undefined) unregister(db, id);
          else db.run("UPDATE calls SET kind = 'job', job = ?, seen = ? WHERE id = ?", job, Date.now(), id);
          // The turn takes its place in the history now, though a job or an audit may add its first change much later.
          record(db, workspace, turn, { afterwards: true });
        }
        return (job) => checkpoint(id, () => end(job)).finally(() => clearInterval(heartbeat));
      }),

    beginWrite: (turn, files, { plan, consent }) =>
      begin(turn, async (id) => {
        await checkpointIfShared(id);
        const pace = paceOf();
        const intents: Intent[] = [];
        for (const path of withMissingFolders(files)) {
          const bytes = plan?.get(path);
          const before = await stateAt(path, pace);
          intents.push({ path, before, hash: bytes && hashOf(bytes), isOpen: plan ? undefined : true });
        }
        const large = intents.filter(({ before }) => before.kind === "unsaved" && before.why === TOO_LARGE);
        const names = nameSome(
          large.map(({ path }) => scope.show(path)),
          5,
        );
        if (large.length > 0 && !(await consent?.(`${names} is too large for undo to copy. Change it all the same?`)))
          throw new ToolError(`${names} is too large to copy, and the user has not agreed to go without.`);
        const start = "UPDATE calls SET kind = 'write', intents = ? WHERE id = ?";
        contents.commit(() => db.run(start, JSON.stringify(intents), id));

        return async () => {
          const all = [];
          for (const { path, before } of intents) all.push({ path, before, after: await stateAt(path, pace) });
          const changed = all.filter(({ before, after }) => !isSame(before, after));
          const changes = changed.filter(({ before }) => before.kind !== "unsaved");
          await checkpointIfShared(id);
          for (const { path } of changed) checkpoints.busy.forget(path);
          contents.commit(() => {
            if (changed.length > 0)
              record(db, workspace, turn, { changes, gaps: describeUnsaved(changed, scope.show) });
            unregister(db, id);
          });
        };
      }),
  };
}

/** A write makes the folders above its file. */
function withMissingFolders(files: string[]): Set<string> {
  const paths = new Set(files);
  // A set's loop also visits what is added during it.
  for (const path of paths) if (!paths.has(dirname(path)) && !existsSync(dirname(path))) paths.add(dirname(path));
  return paths;
}
