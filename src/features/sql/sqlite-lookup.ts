// Answers a cheap SELECT in this process. A worker is there so that a query can be stopped, and costs 50 MB: one whose
// program makes a single pass over an index, or over a small file, needs none.

import { statSync } from "node:fs";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { attempt } from "../../core/index.js";
import type { Member } from "../../host/processes/workers/pool.js";
import { openUserSqlite } from "../../host/store/user-sqlite.js";
import type { SqlResult, Statement } from "./connection.js";
import { type PreparedStatement, prepareStatement } from "./sqlite-run.js";

const SMALL_FILE_BYTES = 4_000_000;
/** A larger one is for a worker, whose memory is watched. */
const MAX_VALUE_BYTES = 100_000;
const MAX_STATEMENTS = 100;
/** A statement that takes this long twice in a row goes to a worker from then on. */
const SLOW_MS = 20;
/** Of SQLite's instructions: functions, virtual tables, subqueries and recursion. */
const UNBOUNDED = /^(Function|PureFunc|Concat|V[A-Z].*|InitCoroutine|OpenEphemeral|OpenAutoindex|OpenDup)$/;

export interface SqliteLookup extends Member {
  /** Undefined leaves it to a worker, which also waits for a lock, and words a failure. */
  run(statement: Statement, maxRows: number): SqlResult | undefined;
}

interface Opened {
  db: DatabaseSyncInstance;
  stamp: string;
  schemaVersion(): unknown;
  firstVersion: unknown;
  statements: Map<string, { prepared?: PreparedStatement; wasSlow?: boolean }>;
}

export function createLookup(file: string): SqliteLookup {
  let opened: Opened | undefined;

  function run({ text, values }: Statement, maxRows: number): SqlResult | undefined {
    const { ino, ctimeMs, size } = statSync(file);
    // Another program may have replaced the file.
    const stamp = `${ino} ${ctimeMs} ${size}`;
    if (opened?.stamp !== stamp) close();
    opened ??= open(file, stamp);
    const { db, statements, schemaVersion, firstVersion } = opened;
    db.limits.length = MAX_VALUE_BYTES;
    const known =
      statements.get(text) ??
      (statements.size < MAX_STATEMENTS && {
        prepared: isCheap(db, text, size) ? prepareStatement(db, text) : undefined,
      });
    if (!known) return undefined;
    statements.set(text, known);
    if (!known.prepared) return undefined;

    const began = performance.now();
    const result = known.prepared(values, maxRows);
    const wasSlow = performance.now() - began > SLOW_MS;
    statements.set(text, wasSlow && "wasSlow" in known && known.wasSlow ? {} : { prepared: known.prepared, wasSlow });
    // A change of the schema that is still in the log leaves the stamp as it was.
    if (schemaVersion() === firstVersion) return result;
    close();
    return undefined;
  }

  function close(): void {
    opened?.db.close();
    opened = undefined;
  }

  return {
    run: (...given) => attempt(() => run(...given)),
    isAlive: () => true,
    close: async () => close(),
  };
}

function open(file: string, stamp: string): Opened {
  const db = openUserSqlite(file, true, 0);
  const pragma = db.prepare("PRAGMA schema_version");
  const schemaVersion = (): unknown => pragma.get().schema_version;
  try {
    return { db, stamp, schemaVersion, firstVersion: schemaVersion(), statements: new Map() };
  } catch (error) {
    db.close();
    throw error;
  }
}

function isCheap(db: DatabaseSyncInstance, text: string, fileBytes: number): boolean {
  const program: string[] = db
    .prepare(`EXPLAIN ${text}`)
    .all()
    .map(({ opcode }) => opcode);
  const count = (pattern: RegExp): number => program.filter((opcode) => pattern.test(opcode)).length;
  const scans = count(/^(Rewind|Last|Count)$/) > 0;
  return count(UNBOUNDED) === 0 && count(/^(Next|Prev)$/) <= 1 && (!scans || fileBytes <= SMALL_FILE_BYTES);
}
