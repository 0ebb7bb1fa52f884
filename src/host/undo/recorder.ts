import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Turn, warning } from "../../core/index.js";
import type { Sqlite } from "../store/sqlite.js";
import type { Intent } from "./abandoned.js";
import { record } from "./archive.js";
import { type CheckpointScope, createCheckpoints } from "./checkpoints.js";
import { describeUnlisted, describeUnsaved, markMovedIn } from "./coverage.js";
import { type Change, type FileState, hashOf, isSame } from "./state.js";

/** A call in progress: a command, which may change any file, or a file tool, which names its files. */
export interface RecordedCall {
  id: string;
  turn: Turn;
  isCommand: boolean;
  /** The files that have been filed under it, as they are shown. */
  changed: Set<string>;
}

/** The bytes that each path is about to get. Undefined means no file. */
export type PlannedWrites = Map<string, Buffer | undefined>;

/**
 * Whenever a call begins or ends, whatever changed since the last such moment is filed under one of the calls in
 * progress, or dropped if there was none. So each change is recorded once, however calls overlap.
 * Its functions must run one at a time.
 */
export interface Recorder {
  begin(turn: Turn, files?: string[], plan?: PlannedWrites): Promise<RecordedCall>;
  end(call: RecordedCall): Promise<void>;
  /** Runs `work` so that no call in progress takes its changes for its own. */
  aside<T>(work: () => Promise<T>): Promise<T>;
}

export function createRecorder(db: Sqlite, scope: CheckpointScope, show: (path: string) => string): Recorder {
  const checkpoints = createCheckpoints(db, scope);
  const open = new Set<RecordedCall>();
  /** The paths that file tools are changing, each as last seen. */
  const named = new Map<string, { state: FileState; calls: RecordedCall[] }>();
  const said = new Set<string>();
  let unlisted: string[] = [];

  const newestCommand = (): RecordedCall | undefined => [...open].findLast((call) => call.isCommand);

  /** What changed, by the call that it is filed under. Changes that no file tool named go to `command`. */
  async function gather(command: RecordedCall | undefined): Promise<Map<RecordedCall, Change[]>> {
    const found = new Map<RecordedCall, Change[]>();
    if (command) {
      const checkpoint = await checkpoints.ofTree(open.has(command));
      const changes = markMovedIn(checkpoint.changes, checkpoint.since).filter(({ path }) => !named.has(path));
      unlisted = checkpoint.unlisted;
      if (changes.length > 0) found.set(command, changes);
    }
    for (const [path, seen] of named) {
      const change = { path, before: seen.state, after: checkpoints.ofPath(path) };
      const call = seen.calls[0];
      seen.state = change.after;
      if (call && !isSame(change.before, change.after)) found.set(call, [...(found.get(call) ?? []), change]);
    }
    return found;
  }

  function file(found: Map<RecordedCall, Change[]>): void {
    for (const [{ turn, isCommand, changed }, all] of found) {
      for (const { path, before, after } of all)
        if (before.kind !== "folder" && after.kind !== "folder") changed.add(show(path));
      const changes = all.filter(({ before }) => before.kind !== "unsaved");
      const gaps = [...describeUnsaved(all, show), ...describeUnlisted(isCommand ? unlisted : [], show)];
      record(db, scope.workspace, turn, { changes, gaps });
      for (const gap of describeUnsaved(all, show)) sayOnce(turn, gap, gap);
    }
  }

  function sayOnce(turn: Turn, topic: string, gap: string): void {
    if (!said.has(topic)) turn.emit(warning(`Undo does not cover ${gap}.`));
    said.add(topic);
  }

  function name(call: RecordedCall, path: string): void {
    const seen = named.get(path) ?? { state: checkpoints.ofPath(path), calls: [] };
    named.set(path, { ...seen, calls: [...seen.calls, call] });
    if (!existsSync(dirname(path))) name(call, dirname(path));
  }

  function announce(call: RecordedCall, plan: PlannedWrites): void {
    const own = [...named].filter(([, { calls }]) => calls.includes(call));
    const intents = own.map(([path, { state }]): Intent => {
      const bytes = plan.get(path);
      return { path, before: state, hash: bytes && hashOf(bytes) };
    });
    db.run("UPDATE calls SET intents = ? WHERE id = ?", JSON.stringify(intents), call.id);
  }

  function release(call: RecordedCall): void {
    open.delete(call);
    for (const [path, seen] of named) {
      seen.calls = seen.calls.filter((other) => other !== call);
      if (seen.calls.length === 0) named.delete(path);
    }
  }

  function unregister(call: RecordedCall): void {
    db.run("DELETE FROM calls WHERE id = ?", call.id);
  }

  return {
    async begin(turn, files, plan) {
      const call = { id: randomUUID(), turn, isCommand: !files, changed: new Set<string>() };
      const row = [call.id, process.pid, scope.workspace, turn.id, turn.title, Date.now()];
      db.run("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, NULL)", ...row);
      try {
        const found = await gather(newestCommand() ?? (call.isCommand ? call : undefined));
        checkpoints.store(() => file(found));
        for (const path of files ?? []) name(call, path);
        if (files) checkpoints.store(plan && (() => announce(call, plan)));
      } catch (error) {
        release(call);
        unregister(call);
        throw error;
      }
      open.add(call);
      if (call.isCommand) for (const gap of describeUnlisted(unlisted, show)) sayOnce(turn, "unlisted", gap);
      return call;
    },

    async end(call) {
      try {
        const found = await gather(call.isCommand ? call : newestCommand());
        checkpoints.store(() => {
          file(found);
          unregister(call);
        });
      } catch (error) {
        record(db, scope.workspace, call.turn, { gaps: ["what one call changed (its checkpoint failed)"] });
        unregister(call);
        throw error;
      } finally {
        release(call);
      }
    },

    async aside(work) {
      const found = await gather(newestCommand());
      checkpoints.store(() => file(found));
      try {
        return await work();
      } finally {
        await gather(newestCommand());
      }
    },
  };
}
