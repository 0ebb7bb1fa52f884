import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TASKS } from "../../../../eval/tasks.mjs";
import { NAMES, offers, request, round, spec, user } from "../../../../test/support/small-model.js";
import { offersFor, readCall, writeCall } from "./calls.js";
import { EXAMPLES, exampleMessages } from "./examples.js";
import { replyGrammar } from "./grammar.js";

test("a small model gets the everyday tools and the user's own, and a larger one gets all", () => {
  const names = (list) => list.map(({ name }) => name).join(" ");
  expect(names(offers)).toBe("search_local list_files read_file write_file bash_exec calculator mine");
  expect(names(offersFor(request, false))).toBe(NAMES);
  expect(names(offersFor({ ...request, tools: [spec("read_file")] }, true))).toBe("read_file");
});

test("a call that is written down reads back as it was", () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 }).filter((each) => !each.includes("```"));
  const call = fc.oneof(
    text.map((command) => ["bash_exec", { command }]),
    fc.tuple(text, text).map(([file_path, line]) => ["write_file", { file_path, content: `${line}\n"${line}\n` }]),
    fc.record({ file_path: text, old_string: text, new_string: fc.string() }).map((args) => ["edit_file", args]),
    text.map((n) => ["mine", { n }]),
  );
  fc.assert(
    fc.property(call, fc.boolean(), ([name, args], isSmall) => {
      const some = offersFor(request, isSmall);
      expect(readCall(writeCall({ name, arguments: args }, some), some)).toEqual({ id: "", name, arguments: args });
    }),
  );
});

test("a small model searches for words as they are, in any letter case", () => {
  const call = readCall('Call: search_local("a.b(c)")', offers);
  expect([call.arguments.query, writeCall(call, offers)]).toEqual(["(?i)a\\.b\\(c\\)", 'Call: search_local("a.b(c)")']);
});

test.each([
  'write_file("a")\n```\nhalf',
  'write_file("a")',
  'write_file("a", old_line="x", new_line="y)',
  'bash_exec("rm a (b)',
  "mine({",
])("%j was cut off, and gets arguments that say so", (text) => {
  expect(readCall(`Call: ${text}`, offers).arguments).toBe("{");
});

describe("the grammar", () => {
  const root = (...messages) => replyGrammar(offers, messages.flat(), "").split("\n")[0].replaceAll("\\", "");

  test("lets a small model read only what it has been told of", () => {
    expect(root(user("Where is the walrus?"))).not.toContain("read_file");
    const told = root(user('See a.txt and "my notes.md".'), round("list_files", { path: "src" }, "Rakefile\nlib/"));
    expect(/read_file\(" \((.*?)\)/.exec(told)[1].split(" | ")).toEqual(
      ["a.txt", "notes.md", "my notes.md", "src/Rakefile"].map((path) => `""${path}""`),
    );
  });

  test("has it change a long file by one of its lines, and never write that anew", () => {
    const text = root(
      user("Fix long.txt"),
      round("read_file", { file_path: "long.txt" }, "1|   one\n2| two\n".repeat(200)),
      round("read_file", { file_path: "long.txt" }, "[Lines 1 to 400 are as in your last read of them, above.]"),
    );
    expect(text.match(/write_file.*?"\)"/g)).toEqual([expect.stringContaining('old_line=" (""one"" | ""two"")')]);
  });
});

test("the examples show only the tools on offer", () => {
  const calls = exampleMessages(offers.slice(0, 3)).flatMap(({ calls = [] }) => calls.map(({ name }) => name));
  expect([new Set(calls), exampleMessages([spec("mine")])]).toEqual([
    new Set(["read_file", "search_local", "list_files"]),
    [],
  ]);
});

test("no example shares a file's name, or three words in a row, with a task or the README's prompts", () => {
  const marks = (text) => {
    const words = text.toLowerCase().match(/[\w.]*\w/g);
    return [
      ...words.filter((word) => /\w\.[a-z]/.test(word)),
      ...words.slice(2).map((_, at) => words.slice(at, at + 3).join(" ")),
    ];
  };
  const inReadme = [...readFileSync("README.md", "utf8").matchAll(/-p "(.*?)"/g)].map(([, prompt]) => prompt);
  const taken = new Set(
    [...inReadme, ...TASKS.flatMap(({ prompt, files }) => [prompt, ...Object.keys(files)])].flatMap(marks),
  );
  expect([
    inReadme.length > 0,
    EXAMPLES.flatMap(([question]) => marks(question)).filter((mark) => taken.has(mark)),
  ]).toEqual([true, []]);
});
