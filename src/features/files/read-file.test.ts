import { appendFileSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1} é語\n`).join("");
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

describe("read_file", () => {
  test.each([
    ["UTF-8", Buffer.from("café\nb\n")],
    ["a mark and CRLF", Buffer.from("\uFEFFcafé\r\nb\r\n")],
    ["CR alone", Buffer.from("café\rb")],
    ["UTF-16", Buffer.from("\uFEFFcafé\r\nb\r\n", "utf16le")],
  ])("%s reads the same", async (_, f) => {
    const ws = await workspace({ files: { f } });
    expect([await ws.text("read_file", { file_path: "f" }), await ws.text("tail", { path: "f" })]).toEqual([
      "1| café\n2| b",
      "café\nb",
    ]);
  });

  test("pages follow each other with nothing missing", async () => {
    const ws = await workspace({ files: { f: numbered(20_000) } });
    let text = "";
    for (let offset = 1; offset; ) {
      const page = await ws.text("read_file", { file_path: "f", offset, limit: 10_000 });
      offset = Number(/offset=(\d+)/.exec(page)?.[1]);
      text += `${page.replace(/\n\[The file has.*/, "").replace(/^\d+\| /gm, "")}\n`;
    }
    expect(text).toBe(numbered(20_000));
  });

  test("head reads the start", async () => {
    const ws = await workspace({ files: { f: "a\nb\nc\n" } });
    expect(await ws.text("HEAD", { path: "f", n: "2" })).toBe(
      "1| a\n2| b\n[The file has 3 lines. Go on with offset=3.]",
    );
  });

  test("a huge line is clipped, and never through a secret", async () => {
    const secret = "dummy-9f8e7d6c5b4a";
    const ws = await workspace({
      files: { f: `${"x".repeat(1990)}${secret}${"y".repeat(5e6)}\nnext\n` },
      env: { A_KEY: secret },
    });
    expect(await ws.text("read_file", { file_path: "f" })).toBe(
      `1| ${"x".repeat(1990)}[redacted:… [line clipped]\n2| next`,
    );
  });

  test("an image is judged by its content and its size", async () => {
    const files = { "a.txt": PNG, "fake.png": "text", big: Buffer.concat([PNG, Buffer.alloc(20_000)]) };
    const ws = await workspace({ files, config: "[tools.read]\nmax_image_mb = 0.01" });
    expect((await ws.callFully("read_file", { file_path: "a.txt" })).images).toEqual([
      { mediaType: "image/png", data: PNG.toString("base64") },
    ]);
    expect(await ws.text("read_file", { file_path: "fake.png" })).toBe("1| text");
    expect(await ws.text("read_file", { file_path: "big" })).toMatch(/over the 0.01 MB of max_image_mb/);
  });

  test.each([
    [{ file_path: "pipe" }, "pipe is a pipe, socket or device, not a regular file."],
    [{ file_path: "." }, ". is a folder. Use list_files to see what is in it."],
    [{ file_path: "note.txt" }, "note.txt does not exist. Did you mean notes.txt?"],
    [{ file_path: "bin" }, "bin is a binary file of 3 bytes. Try `file` or `xxd` in the shell."],
    [{ file_path: "notes.txt", offset: 9 }, "The file has only 1 line. Use a smaller offset."],
    [
      { file_path: "spill://../handloom.db" },
      "spill://../handloom.db does not exist, or is over a week old. Run the call again.",
    ],
  ])("%j is refused with a next step", async (args, text) => {
    const ws = await workspace({ files: { "notes.txt": "a\n", bin: "a\0\0" } });
    ws.sh("mkfifo pipe");
    expect(await ws.call("read_file", args)).toEqual({ ok: false, text });
  });
});

test("tail_file reads the end of a file far larger than memory", async () => {
  const ws = await workspace({ files: { log: numbered(1000) } });
  truncateSync(ws.path("log"), 100 * 1024 ** 3);
  appendFileSync(ws.path("log"), "\none\ntwo\nthree\n");
  expect(await ws.text("tail_file", { file_path: "log", lines: 2 })).toBe("two\nthree");
});

test("md5_file agrees with a known digest, also past the first block", async () => {
  const ws = await workspace({ files: { f: "a".repeat(1_000_000) } });
  expect(await ws.text("md5_file", { file_path: "f" })).toBe("7707d6ae4e027c70eea2a935c2296f21  f");
});
