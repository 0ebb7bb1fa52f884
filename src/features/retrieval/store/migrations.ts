// An index is one SQLite file. A passage is kept once however often it occurs, so an edit or a move costs only the
// vectors of text that is new. One with no place is never found, and one with no vector yet is found by its words.

/** Never edit an entry: add one. */
export const MIGRATIONS = [
  `
  CREATE TABLE model (id INTEGER PRIMARY KEY CHECK (id = 1), backend TEXT NOT NULL, name TEXT NOT NULL);
  CREATE TABLE sources (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, problem TEXT);
  CREATE TABLE passages (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, text TEXT NOT NULL, parts TEXT NOT NULL);
  CREATE TABLE places (
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    passage INTEGER NOT NULL REFERENCES passages,
    line INTEGER NOT NULL,
    page INTEGER
  );
  CREATE INDEX places_by_source ON places (source);
  CREATE INDEX places_by_passage ON places (passage);

  CREATE TABLE vectors (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    signs BLOB NOT NULL,
    vector BLOB NOT NULL
  );
  CREATE INDEX vectors_in_brief ON vectors (passage, signs);

  CREATE VIRTUAL TABLE stems USING fts5 (
    text, parts, content = passages, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
  );
  CREATE VIRTUAL TABLE spellings USING fts5 (
    text, content = '', detail = none, columnsize = 0, tokenize = 'unicode61 remove_diacritics 2'
  );
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab (spellings, row);
  CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO stems (rowid, text, parts) VALUES (new.id, new.text, new.parts);
    INSERT INTO spellings (rowid, text) VALUES (new.id, new.text);
  END;
  CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO stems (stems, rowid, text, parts) VALUES ('delete', old.id, old.text, old.parts);
    INSERT INTO spellings (spellings, rowid, text) VALUES ('delete', old.id, old.text);
  END;
  `,
  `
  -- The trigger made FTS5 write a segment for each passage. \`put\` adds the words of a whole batch.
  DROP TRIGGER passage_added;
  `,
  `
  -- Only a fuzzy search needs the spellings, so it adds those of the passages after \`up_to\`.
  CREATE TABLE spelled (up_to INTEGER NOT NULL);
  INSERT INTO spelled SELECT coalesce(max(id), 0) FROM passages;
  DROP TRIGGER passage_removed;
  CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO stems (stems, rowid, text, parts) VALUES ('delete', old.id, old.text, old.parts);
    INSERT INTO spellings (spellings, rowid, text) SELECT 'delete', old.id, old.text FROM spelled WHERE old.id <= up_to;
  END;
  `,
];
