// What a search, a fork and the list of prompts cost in a store of 1,000 sessions, beside reading all its messages once.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openSqlite } from "../src/host/store/sqlite.js";
import { createStore } from "../src/host/store/store.js";

const [SESSIONS, TURNS, CALLS] = [1000, 10, 4];
const home = mkdtempSync(join(tmpdir(), "handloom-bench-"));
const { sessions, transcripts, close } = createStore(home);
const words = (count, seed) =>
  Array.from({ length: count }, (_, at) => `w${((seed + 1) * (at + 7) * 31) % 9973}`).join(" ");

for (let number = 0; number < SESSIONS; number++) {
  const id = `s${number}`;
  await sessions.create({ id, workspace: "/w", title: words(8, number) });
  for (let turn = 0; turn < TURNS; turn++) {
    await sessions.append(id, { role: "user", text: words(40, number + turn) }, { model: "m", pid: 1 });
    for (let call = 0; call < CALLS; call++)
      await sessions.append(id, { role: "tool", callId: "c", name: "read_file", ok: true, text: "line\n".repeat(800) });
    await sessions.append(id, { role: "assistant", text: `${words(200, number * turn)} only${number}x`, calls: [] });
  }
}

async function time(name, work) {
  const began = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(began);
  console.log(`${name}: ${((user + system) / 1000).toFixed(1)} ms`);
  return user + system;
}

const db = await openSqlite(join(home, "handloom.db"));
const scan = await time("one scan of all messages", () =>
  db.get("SELECT 1 FROM messages WHERE instr(lower(body), 'zzz')"),
);
await time("the first search", () => sessions.search({ query: "only3x" }));
const rare = await time("a later search, for a rare word", () => sessions.search({ query: "only3x" }));
await time("for a common word, the newest 20", () => sessions.search({ query: "only", limit: 20 }));
await time("a session's prompts", () => transcripts.prompts("s5"));
await time("a fork", () => sessions.fork("s5", "copy"));
db.close();
await close();
rmSync(home, { recursive: true });
console.log(`a search costs ${(rare / scan).toFixed(2)} of a scan (at most 0.5)`);
process.exitCode = rare / scan > 0.5 ? 1 : 0;
