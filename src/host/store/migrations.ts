/**
 * Entry N takes a store from version N to N + 1; SQLite's `user_version` says how many have run.
 * A released entry never changes: add a new one.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    title TEXT NOT NULL,
    epoch INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL
  );
  CREATE INDEX sessions_by_workspace ON sessions (workspace, updated_at);

  -- Compaction starts a new epoch and leaves the older messages where they are.
  CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    epoch INTEGER NOT NULL,
    body TEXT NOT NULL,
    created_at INTEGER NOT NULL
  );
  CREATE INDEX messages_by_session ON messages (session, epoch);

  CREATE TABLE records (
    kind TEXT NOT NULL,
    scope TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, scope, key)
  ) WITHOUT ROWID;

  CREATE TABLE workflow_sessions (
    workflow TEXT NOT NULL,
    id TEXT NOT NULL,
    value TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (workflow, id)
  );
  `,
];
