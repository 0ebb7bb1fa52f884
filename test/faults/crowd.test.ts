import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { scriptedModel } from "../support/scripted-model.js";
import { column, range } from "./support.js";

const NAMES = range(16).map((index) => `agent${index}`);
const ROUNDS = 10;

const roundOf = (name, round) => [
  ["kv_set", { key: `${name}-${round}`, value: "v" }],
  ["kv_set_nx", { key: `lock-${round}`, value: name }],
  ["memory_save", { key: `${name}-${round}`, value: "a fact" }],
  ["write_file", { file_path: `${name}-${round}.txt`, content: name }],
  ...(round === 0 ? [["bash_exec", { command: `echo ${name}`, background: true }]] : []),
];

test("16 processes that start together in a new home lose no write", { timeout: 300_000 }, async () => {
  const space = scratch();
  const model = await scriptedModel(({ messages }) => {
    const name = messages.find(({ content }) => NAMES.includes(content)).content;
    const round = messages.filter(({ role }) => role === "assistant").length;
    return round < ROUNDS ? { calls: roundOf(name, round) } : "done";
  });
  const ends = await Promise.all(NAMES.map((name) => cli(space, ["-p", name, "--output", "jsonl", ...model.flags])));

  expect(ends.map(({ code, stderr }) => ({ code, stderr }))).toEqual(NAMES.map(() => ({ code: 0, stderr: "" })));
  const events = ends.flatMap(({ stdout }) => stdout.trim().split("\n").map(JSON.parse));
  const results = events.filter(({ type }) => type === "tool_end");
  expect(results.filter(({ ok }) => !ok)).toEqual([]);

  const stored = (sql) => column(space, "handloom.db", sql).sort();
  const keys = NAMES.flatMap((name) => range(ROUNDS).map((round) => `${name}-${round}`)).sort();
  expect(stored("SELECT key FROM kv WHERE key LIKE 'agent%'")).toEqual(keys);
  expect(stored("SELECT key FROM memory WHERE key LIKE 'agent%'")).toEqual(keys);
  expect(stored("SELECT count(*) FROM messages WHERE body ->> 'role' = 'tool'")).toEqual([results.length]);
  expect(results.filter(({ name, text }) => name === "kv_set_nx" && JSON.parse(text).acquired)).toHaveLength(ROUNDS);
  expect(readdirSync(space.cwd).sort()).toEqual(keys.map((key) => `${key}.txt`));
  const undoable = column(space, "undo/archive.db", "SELECT DISTINCT path FROM changes WHERE path LIKE '%.txt'");
  expect(undoable.sort()).toEqual(keys.map((key) => space.path(`${key}.txt`)));

  // This start also runs on the bytecode that they all wrote at once.
  const jobs = await cli(space, ["call", "bash_job_list"]);
  expect(jobs.stdout.match(/agent\d+/g).sort()).toEqual(NAMES.toSorted());
  for (const file of ["handloom.db", "undo/archive.db"]) {
    expect(column(space, file, "PRAGMA integrity_check")).toEqual(["ok"]);
  }
});
