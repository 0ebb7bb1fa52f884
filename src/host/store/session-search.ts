// A search first copies what is new to `findable`, so a turn pays nothing for it, and it never reads a result twice.
import type { CallTrace, TurnTrace } from "../../core/index.js";
import type { FoundSession, SessionInfo } from "./session-info.js";
import type { Sqlite } from "./sqlite.js";

type Match = NonNullable<FoundSession["match"]>;

interface Source {
  id: number;
  session: string;
  /** `[role, injected, text]` as JSON, since the driver cuts plain text at a NUL. */
  said: string | null;
  trace: string | null;
}

const SOURCES = `SELECT messages.id, session,
    iif(body LIKE '{"role":"tool"%', NULL, json_extract(body, '$.role', '$.injected', '$.text')) AS said,
    iif(instr(trace, '"path') OR instr(trace, '"changed"'), trace, NULL) AS trace
  FROM messages JOIN sessions ON sessions.id = session WHERE messages.id BETWEEN ? AND ? AND parent IS NULL`;

/** Messages in one transaction, so that other processes wait only briefly. */
const BATCH = 5000;
const [BEFORE, AFTER] = [30, 90];

const fold = (text: string): string =>
  text
    .normalize()
    .toLowerCase()
    .replace(/[\s\0]+/g, " ");

function termsOf(query: string): string[] {
  return [...fold(query).matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);
}

function textsOf({ said, trace }: Source): Match[] {
  const [role, injected, text] = said ? JSON.parse(said) : [];
  const { paths = [], diffs = [], changed }: Partial<TurnTrace & CallTrace> = trace ? JSON.parse(trace) : {};
  const texts: Match[] = [
    { kind: role === "user" ? "prompt" : "answer", text: injected || role === "tool" ? "" : text },
    { kind: "file", text: [...paths, ...diffs.map(({ path }) => path), ...(changed?.first ?? [])].join("\n") },
  ];
  return texts.filter((each) => each.text);
}

/** Makes the messages with these ids, and those between them, findable. */
export function index(db: Sqlite, first: number, last: number): void {
  for (const source of db.all<Source>(SOURCES, first, last))
    for (const { kind, text } of textsOf(source))
      db.run("INSERT OR REPLACE INTO findable VALUES (?, ?, ?, ?)", source.id, kind, source.session, fold(text));
}

async function catchUp(db: Sqlite): Promise<void> {
  const newest = db.get<{ id: number | null }>("SELECT max(id) AS id FROM messages")?.id ?? 0;
  let done = Number(db.get<{ value: string }>("SELECT value FROM records WHERE kind = 'findable'")?.value ?? 0);
  while (done < newest) {
    const last = Math.min(done + BATCH, newest);
    await db.write(() => {
      index(db, done + 1, last);
      db.run("INSERT OR REPLACE INTO records VALUES ('findable', '', 'last', ?)", String(last));
    });
    done = last;
  }
}

/** The first `limit` of the sessions that hold every term of the query. */
export async function matching(
  db: Sqlite,
  sessions: SessionInfo[],
  query: string,
  limit = Infinity,
): Promise<FoundSession[]> {
  await catchUp(db);
  const terms = termsOf(query);
  const found: FoundSession[] = [];
  for (const session of sessions) {
    if (found.length === limit) break;
    const isNamed = (term: string): boolean => fold(session.title).includes(term) || session.id === term;
    const isSaid = (term: string): unknown =>
      db.get("SELECT 1 FROM findable WHERE session = ? AND instr(folded, ?) LIMIT 1", session.id, term);
    if (terms.every((term) => isNamed(term) || isSaid(term)))
      found.push({ ...session, match: bestMatch(db, session.id, terms) });
  }
  return found;
}

// The copies that a compaction makes have no trace.
const HITS = `SELECT DISTINCT message FROM findable JOIN messages ON id = message WHERE findable.session = ?1
  AND EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(folded, value)) AND (epoch <= 1 OR trace IS NOT NULL) ORDER BY message`;

export async function hitsIn(db: Sqlite, session: string, query: string): Promise<number[]> {
  await catchUp(db);
  return db.all<{ message: number }>(HITS, session, JSON.stringify(termsOf(query))).map(({ message }) => message);
}

const BEST = `SELECT message, kind, (SELECT count(*) FROM json_each(?2) WHERE instr(folded, value)) AS hits
  FROM findable WHERE session = ?1 AND hits > 0 ORDER BY hits DESC, kind = 'file' DESC, message LIMIT 1`;

function bestMatch(db: Sqlite, session: string, terms: string[]): Match | undefined {
  const best = db.get<{ message: number; kind: Match["kind"] }>(BEST, session, JSON.stringify(terms));
  if (!best) return undefined;
  const { kind, message } = best;
  const texts = db.all<Source>(SOURCES, message, message).flatMap(textsOf);
  const whole = texts.find((each) => each.kind === kind)?.text ?? "";
  const placeIn = (text: string): number =>
    Math.min(...terms.map((term) => fold(text).indexOf(term)).filter((at) => at >= 0));
  if (kind === "file") return { kind, text: whole.split("\n").find((path) => placeIn(path) < Infinity) ?? whole };
  const line = whole.normalize().replace(/[\s\0]+/g, " ");
  const at = placeIn(line);
  const start = at > BEFORE ? Math.min(line.indexOf(" ", at - BEFORE) + 1 || at, at) : 0;
  const passage = line.slice(start, at + AFTER).replace(/\p{Cs}$/u, "");
  return { kind, text: `${start > 0 ? "…" : ""}${passage.trim()}${at + AFTER < line.length ? "…" : ""}` };
}
