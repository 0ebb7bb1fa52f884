import { describe, expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const files = {
  ".gitignore": "out/\n*.log\n",
  ".github/ci.yml": "needle\n",
  ".git/HEAD": "needle\n",
  "out/a.ts": "needle\n",
  "x.log": "needle\n",
  "src/a b:c.ts": "one\r\na needle\r\n",
};

describe("search_local", () => {
  test.each([
    [{ query: "need.e$" }, ".github/ci.yml:1:needle\nsrc/a b:c.ts:2:a needle"],
    [{ query: "needle", glob: "*.ts" }, "src/a b:c.ts:2:a needle"],
    [{ query: "needle", glob: "**/*.yml" }, ".github/ci.yml:1:needle"],
    [{ query: "needle", path: "x.log" }, "x.log:1:needle"],
    [{ query: "(?i)NEEDLE", path: "out" }, "out/a.ts:1:needle"],
    [{ query: "--version" }, "No matches. Ignored and binary files are skipped unless path names them."],
  ])("%j", async (args, text) => {
    const ws = await workspace({ files });
    ws.sh("mkfifo pipe");
    expect(await ws.call("search_local", args)).toEqual({ ok: true, text });
  });

  test.each([
    ["(e)\\1", /^Backreferences are not supported/],
    ["a(?=b)", /^Look-around is not supported/],
    ["call(", /^The query is not a valid regex \(unclosed group\)\. Put a backslash/],
    ["a\\nb", /^A match cannot span lines/],
  ])("%s teaches the rewrite", async (query, message) => {
    expect(await (await workspace({ files })).call("grep", { pattern: query })).toEqual({
      ok: false,
      text: expect.stringMatching(message),
    });
  });

  test("says when it cut the results", async () => {
    const ws = await workspace({ files: { f: "hit\n".repeat(500) } });
    const lines = (await ws.text("search_local", { query: "hit" })).split("\n");
    expect([lines.length, lines.at(-1)]).toEqual([
      201,
      "[Cut at 200 matches. Narrow the query, the path or the glob.]",
    ]);
  });

  test("shows the text around a hit in a huge line", async () => {
    const ws = await workspace({ files: { f: `first\n${"é".repeat(2e6)}needle${"b".repeat(2e6)}\n` } });
    expect(await ws.text("search_local", { query: "needle" })).toBe(`f:2:…${"é".repeat(100)}needle${"b".repeat(294)}…`);
  });

  test("finds text in a UTF-16 file", async () => {
    const ws = await workspace({ files: { f: Buffer.from("\uFEFFcafé\r\n", "utf16le") } });
    expect(await ws.text("search_local", { query: "café" })).toBe("f:1:café");
  });
});

describe("list_files", () => {
  test.each([
    ["list_files", {}, ".git/\n.github/\n.gitignore\nout/\nsrc/\nx.log"],
    ["glob", { pattern: "**/*.ts" }, "src/a b:c.ts"],
    ["ls", { path: "src/*.ts" }, "src/a b:c.ts"],
    ["find", { name: "*.yml" }, ".github/ci.yml"],
    ["tree", {}, ".github/ci.yml\n.gitignore\nsrc/a b:c.ts"],
    ["glob", { pattern: "*.log" }, "No file matches. Ignored files are skipped unless path names their folder."],
  ])("%s %j", async (name, args, text) => {
    expect(await (await workspace({ files })).text(name, args)).toBe(text);
  });

  test("takes an absolute glob", async () => {
    const ws = await workspace({ files });
    expect(await ws.text("glob", { pattern: `${ws.cwd}/src/*.ts` })).toBe("src/a b:c.ts");
  });
});
