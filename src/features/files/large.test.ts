import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const rows = (count, from = 1) =>
  Array.from({ length: count }, (_, n) => `row ${n + from} é ${"x".repeat(90)}\n`).join("");

test("pages deep in a large log have the right lines, also after it grew or was replaced", async () => {
  const ws = await workspace({ files: { log: rows(340_000) } });
  const at = async (offset) => (await ws.text("read_file", { path: "log", offset, limit: 1 })).split(" é")[0];
  for (const line of [300_000, 300_001, 2, 150_000, 340_000]) expect(await at(line)).toBe(`${line}| row ${line}`);
  expect(await at(340_001)).toContain("only 340000 lines");
  appendFileSync(ws.path("log"), rows(10, 340_001));
  expect(await at(340_005)).toBe("340005| row 340005");
  ws.put({ log: `a\nb\n${rows(340_100)}` });
  expect(await at(300_000)).toBe("300000| row 299998");
});

test("an edit of a large file has the diff, and keeps the seen lines, as one of a small file does", async () => {
  const ws = await workspace({ files: { big: rows(4000) } });
  for (let offset = 1; offset < 3900; offset += 300) await ws.call("read_file", { path: "big", offset, limit: 300 });
  for (const line of [1, 2000]) {
    const { details } = await ws.callFully("edit_file", {
      path: "big",
      old: `row ${line} é`,
      new: `new\nrow ${line} é`,
    });
    expect(details.diffs[0].diff).toMatch(
      line === 1 ? /^@@ -1,2 \+1,3 @@\n\+new\n row 1 / : /^@@ -1999,4 \+1999,5 @@\n.*\n.*\n\+new\n/,
    );
  }
  expect(await ws.text("write_file", { path: "big", content: "x" })).toMatch(/drop 100 lines.*offset=3903/);
});
