import { chmodSync } from "node:fs";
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
    ["(\\w{1000}){1000}", /^The regex needs over 100 MiB/],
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

describe("the ways to say where and what", () => {
  const files = {
    ".gitignore": "deps/\n",
    "deps/lib/x.js": "hit\n",
    "apps/one/src/a.ts": "hit(1)\n",
    "apps/one/a,b.md": "hit\n",
    "apps/two/src/b.js": "hits\n",
    "apps/notes.md": "hit\n",
  };
  const [A, COMMA, B, NOTES] = Object.keys(files).slice(2);

  test.each([
    [{ glob: "*.ts, *.js" }, [A, B]],
    [{ glob: ["*.ts", "*.js"] }, [A, B]],
    [{ glob: "*.{ts,js}" }, [A, B]],
    [{ glob: "a,b.md" }, [COMMA]],
    [{ glob: "!*.md" }, [A, B]],
    [{ glob: "!*.md,!apps/two" }, [A]],
    [{ glob: "*.md", exclude: "notes.md" }, [COMMA]],
    [{ glob: "apps/two" }, [B]],
    [{ glob: "apps/two,apps/notes.md" }, [NOTES, B]],
    [{ glob: "apps/two/**", path: "apps" }, [B]],
    [{ glob: "two/**/*.js", path: "apps" }, [B]],
    [{ glob: "apps/**/*.js", path: "apps/two" }, [B]],
    [{ glob: "deps/lib/*.js" }, ["deps/lib/x.js"]],
    [{ glob: "deps/lib/x.js" }, ["deps/lib/x.js"]],
    [{ path: "apps/*/src" }, [A, B]],
    [{ path: "apps/*/src", glob: "*.js" }, [B]],
    [{ path: "apps/**/*.ts" }, [A]],
    [{ path: ["apps/two"] }, [B]],
    [{ type: "js" }, [B]],
    [{ type: "js", glob: "*.{js,md}" }, [B]],
    [{ "-w": true, glob: "!*.md" }, [A]],
    [{ query: "hit(1)", "-F": true }, [A]],
    [{ query: "hit(" }, [A, "[The query is not a valid regex, so it was taken as plain text.]"]],
    [{ query: "hits\\|miss" }, [B, "[Took \\| as |, as grep does.]"]],
  ])("search_local %j", async (args, found) => {
    const text = await (await workspace({ files })).text("search_local", { query: "hit", files_only: true, ...args });
    expect(text.split("\n")).toEqual(found);
  });

  test.each([
    [{ pattern: "apps/*" }, [NOTES, "apps/one/", "apps/two/"]],
    [{ pattern: "**/src" }, ["apps/one/src/", "apps/two/src/"]],
    [{ pattern: "deps/**/*.js" }, ["deps/lib/x.js"]],
    [{ path: "apps/two", recursive: true }, [B]],
  ])("list_files %j", async (args, found) => {
    expect((await (await workspace({ files })).text("list_files", args)).split("\n")).toEqual(found);
  });

  test.each([
    [
      { path: ["apps", "deps"] },
      'path takes one folder or file. For several, leave it out and give glob: "apps,deps".',
    ],
    [{ glob: "!a,".repeat(2000) }, "A glob may have 4096 characters. Shorten it."],
    [{ type: "nothing" }, "There is no such file type. Give a glob, such as *.ts."],
  ])("search_local %j says what to do", async (args, text) => {
    expect(await (await workspace({ files })).call("search_local", { query: "hit", ...args })).toEqual({
      ok: false,
      text,
    });
  });

  test("a glob that names a closed folder, or a link to it, opens nothing", async () => {
    const ws = await workspace({ files, deny: ["read_file:deps"] });
    ws.sh("ln -s deps/lib door");
    for (const glob of ["deps/lib/*.js", "door/*.js"]) {
      expect(await ws.text("search_local", { query: "hit", glob })).toMatch(/^No matches/);
      expect(await ws.text("list_files", { pattern: glob })).toMatch(/^No file/);
    }
  });

  test("a search that misses a word with accents says where it could not match", async () => {
    const ws = await workspace({ files: { old: Buffer.from("un café noir\n", "latin1") } });
    expect(await ws.text("search_local", { query: "café" })).toMatch(/only ASCII can match/);
    expect(await ws.text("search_local", { query: "café", ranked: true })).toMatch(/^old:1:un café noir\n/);
  });

  test("names what the system does not let it read, but no broken link", async (context) => {
    context.skip(process.getuid() === 0, "root may read anything");
    const ws = await workspace({ files });
    ws.sh("ln -s gone broken && ln -s . circle");
    chmodSync(ws.path("apps/two"), 0);
    const texts = [await ws.text("search_local", { query: "hit" }), await ws.text("list_files", { pattern: "*.js" })];
    chmodSync(ws.path("apps/two"), 0o755);
    for (const text of texts)
      expect(text).toMatch(/\n\[Skipped, since the system does not let them be read: apps\/two\.\]$/);
  });

  test("read_file takes a place as a search gives it", async () => {
    const ws = await workspace({ files: { a: "one\ntwo\n", "a:1": "own\n" } });
    expect(await ws.text("read_file", { path: "a:2" })).toBe("2| two");
    expect(await ws.text("read_file", { path: "a:1" })).toBe("1| own");
  });
});

describe.each(["read_file", "cat", "read_*"])("with %s denied as a whole", (rule) => {
  const open = () => workspace({ files: { a: "salary 100\nname Ann\n" }, deny: [rule] });

  test.each([
    ["edit_file", { old: "name Ann", new: "name Bo" }],
    ["edit_file", { old: "salary 10 ", new: "x" }],
    ["write_file", { content: "x" }],
  ])("%s %j shows no line", async (name, args) => {
    const text = "a exists and you have not read it. Call read_file first.";
    expect(await (await open()).call(name, { path: "a", ...args })).toEqual({ ok: false, text });
  });

  test("a line that a search showed can be edited, and a later miss shows no other", async () => {
    const ws = await open();
    await ws.call("search_local", { query: "name" });
    expect(await ws.text("edit_file", { path: "a", old: "Ann", new: "Bo" })).toBe("Edited a (+1 -1).");
    expect(await ws.text("edit_file", { path: "a", old: "salary 101", new: "x" })).toBe(
      "No match in a. The file is closed to reading, so no lines are shown.",
    );
  });
});
