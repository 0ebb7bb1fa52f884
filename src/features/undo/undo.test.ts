import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { missing } from "../../../test/support/programs.js";
import { scratch } from "../../../test/support/scratch.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openSession } from "../../runtime/session.js";

const BIG = randomBytes(1.5e6);

/** A workspace with a file that fits no budget. `run` answers every question alike, and notes it. */
async function overBudget(more = "") {
  const ws = await workspace({ files: { "data/big.bin": BIG }, config: `[undo]\nmax_copy_mb = 1\n${more}` });
  const asked = [];
  const ask = (answer) => (question) => asked.push(question.question) && answer;
  const run = (command, answer) => ws.call("bash_exec", { command }, { ask: answer && ask(answer) });
  return { ...ws, asked, run, isIntact: () => ws.has("data/big.bin") && BIG.equals(ws.read("data/big.bin", null)) };
}

test("a file that fits no budget cannot be changed until the user agrees, and files beside it can", async (context) => {
  const ws = await overBudget();
  if ((await ws.runtime.host.shell.sandbox()).kind === "none") missing(context, "a sandbox");
  expect(await ws.run("head -c 9 data/big.bin > data/new", "no")).toMatchObject({ ok: true });
  expect(ws.asked).toEqual([]);
  for (const command of ["rm -rf data", "cd data; : > big.bin", "mv data/big.bin .", "mv data other; rm -r other"])
    expect((await ws.run(command)).text).toContain("undo has no copy of data/big.bin");
  await ws.run("rm data/big.bin", "no");
  expect([ws.isIntact(), ws.asked.length]).toEqual([true, 1]);

  expect((await ws.run("rm data/big.bin", "yes")).text).toContain("The user now allows changes");
  await ws.run("rm data/big.bin");
  expect(await ws.text("undo")).toContain("Not covered: data/big.bin (too large to copy)");
});

test("with no sandbox to guard it, a writing command asks first", async () => {
  const ws = await overBudget('[sandbox]\nmode = "off"');
  expect((await ws.run("rm -r data")).text).toMatch(/^permission denied: undo has no copy of data\/big\.bin/);
  expect(ws.isIntact()).toBe(true);
  for (const command of ["touch a", "touch b"]) await ws.run(command, "yes");
  expect([ws.asked.length, ws.has("b")]).toEqual([1, true]);
});

const JOB = "until [ -e go ]; do sleep 0.02; done; rm keep; echo made > made";

test("what a job changes belongs to the turn that started it, and the user's later work does not", async () => {
  const ws = await workspace({ files: { keep: "precious", mine: "old" } });
  await ws.call("bash_exec", { command: JOB, background: true });
  await ws.call("write_file", { file_path: "go", content: "" });
  await ws.call("bash_job_wait", { job_id: 1 });
  ws.put({ mine: "new" });
  expect(await ws.text("undo")).toBe('Undid "write_file".\nRemoved: go');
  expect(await ws.text("undo")).toBe('Undid "bash_exec".\nRestored: keep\nRemoved: made');
  expect(await ws.text("snapshots", { action: "redo" })).toBe('Redid "bash_exec".\nRestored: made\nRemoved: keep');
  expect(ws.read("mine")).toBe("new");
});

test("so does what it changes after Handloom has gone", async () => {
  const space = scratch({ keep: "precious" });
  await cli(space, ["call", "bash_exec", JSON.stringify({ command: JOB.replace("go", "../go"), background: true })]);
  space.put({ "../go": "" });
  await expect.poll(() => space.has("made")).toBe(true);
  expect((await cli(space, ["undo", "--dry-run"])).stdout).toBe('To undo "bash_exec":\nRestore: keep\nRemove: made\n');
  await cli(space, ["undo"]);
  expect(space.sh("ls; cat keep")).toBe("keep\nprecious");
});

test("a repository's first checkpoint is taken while the model thinks", async () => {
  let ws = scratch();
  async function reply() {
    await expect.poll(() => ws.sh("ls ~/.handloom/undo/git/*/* || true")).toMatch(/[0-9a-f]{38}/);
    return "done";
  }
  const model = await scriptedModel([reply, calling("list_files")]);
  ws = await workspace({ files: { a: "a" }, before: (space) => space.sh("git init -q; git add a"), ...model.options });
  for await (const event of (await openSession(ws.runtime)).run("go")) ws.events.push(event);
  expect(ws.events.at(-1)).toMatchObject({ answer: "done" });
});

test("doctor finds a damaged archive, and goes on saying where it was put", async () => {
  const space = scratch({ a: randomBytes(50_000) });
  const verdict = async () => /^\w+ +undo .*/m.exec((await cli(space, ["doctor"])).stdout)[0];
  await cli(space, ["call", "bash_exec", '{"command": "rm a"}']);
  expect(await verdict()).toMatch(/^ok/);
  const file = `${space.home}/.handloom/undo/archive.db`;
  writeFileSync(file, readFileSync(file).fill(7, 8192, 16_384));
  for (const text of [await verdict(), await verdict()]) expect(text).toMatch(/^note .*set aside.*undo-damaged-\d+$/);
});

test("an undo that has to leave everything fails", async () => {
  const space = scratch();
  await cli(space, ["call", "write_file", '{"file_path": "a", "content": "ours"}']);
  space.put({ a: "mine" });
  expect(await cli(space, ["undo"])).toMatchObject({ code: 1, stdout: expect.stringContaining("Could not undo") });
});
