import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { realDocuments } from "../../../test/support/documents.js";
import { scratch } from "../../../test/support/scratch.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openRuntime } from "../../runtime/runtime.js";

const NOTHING = "No passage holds any of these words. Ignored and binary files are skipped.";
const FILES = {
  "a.md": "Ships come and go.\nThe harbour has a crane.",
  "sub/b.txt": "Harbour cranes lift the cargo.\n",
  "c.txt": "A harbour.",
  "d.txt": "Set max_rounds = 3, or max 5 rounds.",
  "e.txt": "The max of all rounds.",
};

async function setUp(files = FILES) {
  const space = await workspace({ files });
  const rank = async (query, args = {}) =>
    (await space.text("search_local", { query, ranked: true, ...args })).split("\n");
  return { ...space, rank };
}

test("passages are ranked by the query's words in any form, and shown by their best line", async () => {
  const { rank } = await setUp();
  const [b, a, c] = [
    "sub/b.txt:1:Harbour cranes lift the cargo.",
    "a.md:2:The harbour has a crane.",
    "c.txt:1:A harbour.",
  ];
  expect(await rank("which crane is lifting in the harbour?")).toEqual([b, a, c]);
  expect(await rank("crane", { path: "sub" })).toEqual([b]);
  expect(await rank("crane", { glob: "*.md" })).toEqual([a]);
  expect(await rank("harbour", { limit: 1 })).toEqual([c]);
  expect(await rank("max_rounds")).toEqual([`d.txt:1:${FILES["d.txt"]}`]);
  for (const query of ['"', "* ^ (", "text: NOT NEAR/2 zebra'); --"]) expect(await rank(query)).toEqual([NOTHING]);
});

test.each([
  ["store url", "function parseStoreUrl() {}"],
  ["storeUrl", "const store_url = 1;"],
  ["max_rounds", "maxRounds: 3"],
  ["http", "new XMLHttpRequest()"],
  ["decode", "utf8Decode"],
  ["postgresql", "Use PostgreSQL"],
  ["タワーの高さ", "東京タワーは港区にあります。"],
  ["密钥怎么用", "请使用API密钥登录。"],
  ["api", "请使用API密钥登录。"],
  ["猫", "我的猫在睡觉"],
  ["데이터베이스", "데이터베이스에서 찾습니다"],
])("%s is found in %s", async (query, line) => {
  const { rank } = await setUp({ "a.txt": `firstLine\n${line}\n最後`, "b.txt": "otherThings 钥匙和秘密" });
  expect(await rank(query)).toEqual([`a.txt:2:${line}`]);
});

test("the best line has the most of the query, and is shown once although passages overlap", async () => {
  const lines = Array.from({ length: 60 }, () => "Nothing to see here");
  const { rank } = await setUp({ "a.txt": lines.toSpliced(37, 2, "dock dock dock", "dock crane").join("\n") });
  expect(await rank("dock crane")).toEqual(["a.txt:39:dock crane"]);
});

test.each([
  ["CRLF and a BOM", "\uFEFFone\r\nle café\r\n"],
  ["CR", "one\rle café\r"],
  ["UTF-16", Buffer.from("\uFEFFone\nle café", "utf16le")],
])("a file with %s reads as any other", async (_, content) => {
  const { rank } = await setUp({ "a.txt": content });
  expect(await rank("CAFE")).toEqual(["a.txt:2:le café"]);
});

test("the index follows edits, deletions, ignore files and rules", async () => {
  const { rank, put, path, cwd, env } = await setUp();
  await rank("harbour");
  const { atime, mtime } = statSync(path("c.txt"));
  put({ "c.txt": "A balloon.", ".gitignore": "sub/", "new.txt": "Harbour news" });
  utimesSync(path("c.txt"), atime, mtime);
  rmSync(path("a.md"));
  expect((await rank("harbour balloon")).sort()).toEqual(["c.txt:1:A balloon.", "new.txt:1:Harbour news"]);

  const stricter = await openRuntime({ cwd, env, deny: ["read_file:new.txt"] });
  onTestFinished(stricter.close);
  expect((await stricter.call("search_local", { query: "harbour", ranked: true })).text).toBe(NOTHING);
});

test("the index may be deleted at any time", async () => {
  const { rank, home } = await setUp();
  const before = await rank("harbour");
  rmSync(`${home}/.handloom/index`, { recursive: true });
  expect([await rank("harbour"), before.length]).toEqual([before, 3]);
});

test("documents are searched, and what cannot be read is named each time", { timeout: 180_000 }, async (context) => {
  const made = realDocuments(context);
  const files = {
    "r.docx": made["pandoc/report.docx"],
    "p.pdf": made["office/pages.pdf"],
    "s.pdf": made["office/scan.pdf"],
  };
  const { rank, text } = await setUp({ ...files, "big.log": "quay ".repeat(1_000_001) });
  const skipped = expect.stringMatching(/^\[Skipped 2 files: big.log is over 5 MB\. s.pdf .*OCR/i);
  expect(await rank("quay")).toEqual([expect.stringMatching(/^r.docx:3:The quay and its café/), skipped]);

  const found = await rank("four");
  expect(found).toEqual([expect.stringMatching(/^p.pdf:\d+ \(page 4\):Four\.$/), skipped]);
  const offset = Number(/\d+/.exec(found[0])[0]);
  expect(await text("read_file", { file_path: "p.pdf", offset, limit: 1 })).toMatch("Four.");
});

test.each([
  ["its start", 0],
  ["its tables", 8192],
])("an index that is damaged from %s on is rebuilt", async (_, from) => {
  const space = scratch(FILES);
  const rank = () => cli(space, ["call", "search_local", '{"query": "cargo", "ranked": true}']);
  const before = await rank();
  const file = space.sh("ls ~/.handloom/index/*/words.db").trim();
  const db = new DatabaseSync(file);
  db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  db.close();
  writeFileSync(file, readFileSync(file).fill(7, from));
  expect(await rank()).toMatchObject({ code: 0, stdout: before.stdout });
  expect(before.stdout).toContain("lift the cargo");
});

test("a query or a list of passages that is cut says so", async () => {
  const { rank } = await setUp(Object.fromEntries(Array.from({ length: 201 }, (_, at) => [`${at}.txt`, "crane"])));
  const words = Array.from({ length: 64 }, (_, at) => `w${at}`).join(" ");
  expect(await rank(`${words} crane`)).toEqual([NOTHING, "[Only the query's first 64 words were looked for.]"]);
  expect((await rank("crane", { limit: 500 })).at(-1)).toBe("[Cut at the best 200 passages.]");
});
