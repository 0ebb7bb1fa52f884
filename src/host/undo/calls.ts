// The calls in progress, in every process. A row that outlives its process stands for changes that are still to be filed.
import { randomUUID } from "node:crypto";
import { DAY, type Turn } from "../../core/index.js";
import { sweepDrafts } from "../files/atomic.js";
import { isAlive } from "../processes/tree.js";
import type { Sqlite } from "../store/sqlite.js";
import { record } from "./archive.js";
import { blocksAt, type Contents, isAs, matches } from "./contents.js";
import { paceOf } from "./pace.js";
import { type Change, type FileState, isFileError, outlineOf, statsAt } from "./state.js";

export interface CallRow {
  id: string;
  pid: number;
  workspace: string;
  turn: string;
  title: string;
  /** A `scan` only holds off pruning. A `write` names its files; a `command`, and then its `job`, may change any. */
  kind: "scan" | "write" | "command" | "job";
  at: number;
  /** When it was last known to be running. */
  seen: number;
  /** A write's `Intent`s, and a command's roots, as JSON. */
  intents: string | null;
  roots: string;
  job: number | null;
}

/** What a file tool is about to do to a path. It is stored as JSON, so it is part of the archive's format. */
export interface Intent {
  path: string;
  before: FileState;
  /** Of the new bytes. There is none for a file that goes, or a folder that is made. */
  hash?: string;
  /** The tool cannot say what the path will be. */
  isOpen?: true;
}

/** This process's rows, whichever runtime made them. */
const running = new Set<string>();

export function register(
  db: Sqlite,
  workspace: string,
  turn: Pick<Turn, "id" | "title">,
  kind: CallRow["kind"],
): string {
  const [id, now] = [randomUUID(), Date.now()];
  const insert = "INSERT INTO calls (id, pid, workspace, turn, title, kind, at, seen) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
  db.run(insert, id, process.pid, workspace, turn.id, turn.title, kind, now, now);
  running.add(id);
  return id;
}

/** From now on a row that is still there counts as abandoned. */
export function release(id: string): void {
  running.delete(id);
}

export function unregister(db: Sqlite, id: string): boolean {
  return db.run("DELETE FROM calls WHERE id = ?", id) > 0;
}

/** Oldest first. Of one workspace, or of all. */
export function callsIn(db: Sqlite, workspace: string | null): CallRow[] {
  return db.all("SELECT * FROM calls WHERE workspace = coalesce(?, workspace) ORDER BY rowid", workspace);
}

/** Whether the process that began a call still waits for it. After a day, a live one of that id is taken for another. */
export function isAttended({ id, pid, seen }: CallRow): boolean {
  return pid === process.pid ? running.has(id) : isAlive(pid) && seen > Date.now() - DAY;
}

export const mayChangeAnything = ({ kind }: CallRow): boolean => kind === "command" || kind === "job";

export const turnOf = ({ turn, title }: CallRow): Pick<Turn, "id" | "title"> => ({ id: turn, title });

export const intentsOf = ({ intents }: CallRow): Intent[] => JSON.parse(intents ?? "[]");

const UNRECORDED = "whatever the turn's last call changed (Handloom was stopped before it ended)";

/** Finishes the record of each file tool whose process was killed. A command's is left to the next checkpoint. */
export async function closeAbandonedWrites(db: Sqlite, contents: Contents): Promise<void> {
  for (const call of callsIn(db, null)) {
    if (mayChangeAnything(call) || isAttended(call)) continue;
    const outcomes: (Change[] | undefined)[] = [];
    sweepDrafts(intentsOf(call).map(({ path }) => path));
    for (const intent of intentsOf(call)) outcomes.push(await outcomeOf(contents, intent));
    const changes = outcomes.flatMap((outcome) => outcome ?? []);
    const gaps = call.intents && !outcomes.includes(undefined) ? [] : [UNRECORDED];
    contents.commit(() => {
      if (unregister(db, call.id) && call.kind === "write")
        record(db, call.workspace, turnOf(call), { changes, gaps, afterwards: true });
    });
  }
}

/** The change, if the call got that far. Undefined if the path is neither as it was nor as the call meant it. */
async function outcomeOf(contents: Contents, { path, before, hash, isOpen }: Intent): Promise<Change[] | undefined> {
  try {
    const stats = statsAt(path);
    if (isAs(path, stats, before)) return [];
    const isMeant = stats?.isFile()
      ? hash && matches({ hash, size: stats.size }, blocksAt(path, stats.size))
      : !hash && !stats?.isSymbolicLink();
    if (!(isMeant || isOpen) || before.kind === "unsaved") return undefined;
    const after = stats?.isFile() ? await contents.saveFile(path, stats, paceOf()) : outlineOf(path, stats);
    return [{ path, before, after }];
  } catch (error) {
    // One folder that has since been closed must not stop every later turn.
    if (isFileError(error)) return undefined;
    throw error;
  }
}
