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

  CREATE TABLE tallies (
    kind TEXT NOT NULL,
    scope TEXT NOT NULL,
    count INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (kind, scope)
  ) WITHOUT ROWID;

  -- A changed fact is deleted and inserted again, so ids give the order of changes.
  CREATE TABLE memory (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    session TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    folded TEXT NOT NULL,
    UNIQUE (project, key)
  );
  CREATE INDEX memory_by_project ON memory (project);
  CREATE VIRTUAL TABLE memory_text USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1'
  );

  -- A value is a JSON string, since the driver cuts plain text at a NUL.
  CREATE TABLE kv (
    agent TEXT NOT NULL,
    key TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    expires_at INTEGER,
    value TEXT NOT NULL,
    PRIMARY KEY (agent, key)
  );
  CREATE INDEX kv_by_expiry ON kv (agent, expires_at) WHERE expires_at IS NOT NULL;
  `,
  `
  -- A subagent's conversation is a session under the call that started it.
  ALTER TABLE sessions ADD COLUMN parent TEXT;
  ALTER TABLE sessions ADD COLUMN parent_call TEXT;
  CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;

  ALTER TABLE messages ADD COLUMN trace TEXT;
  CREATE INDEX turns_by_session ON messages (session) WHERE trace ->> 'pid' IS NOT NULL;
  `,
  `
  ALTER TABLE sessions ADD COLUMN name TEXT;
  ALTER TABLE sessions ADD COLUMN forked_from TEXT;

  -- What a search of sessions reads, without the results of calls that make up most of a history. See session-search.ts.
  CREATE TABLE findable (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    kind TEXT NOT NULL,
    session TEXT NOT NULL,
    folded TEXT NOT NULL,
    UNIQUE (message, kind)
  );
  CREATE INDEX findable_by_session ON findable (session);
  `,
];
