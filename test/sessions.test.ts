import { expect, test } from "vitest";
import { cli } from "./support/cli.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";

async function withSessions(script) {
  const space = scratch({ "sub/keep": "old\n" });
  const model = await scriptedModel(script);
  const say = (prompt, ...flags) => cli(space, [...model.flags, "-p", prompt, ...flags]);
  const find = async (...args) => JSON.parse((await cli(space, ["sessions", "--json", ...args])).stdout);
  const titles = async (...args) => (await find(...args)).map(({ title }) => title);
  return { space, model, say, find, titles };
}

test("a session is found by its prompts, its answers and each file that it changed, but not by a call's output", async () => {
  const { say, find, titles } = await withSessions([
    "Die Größe ist 100% richtig.",
    calling("bash_exec", { command: "touch f{10..39}.txt; echo $((6 * 7))output" }),
    "Made them.",
    "A zeppelin.",
  ]);
  await say("Check the\nsize");
  expect(await titles("größe")).toEqual(["Check the size"]);
  await say("Make files");
  await say("What flies?", "--continue");

  expect(await titles()).toEqual(["Make files", "Check the size"]);
  expect(await titles("GRÖßE", "100%")).toEqual(["Check the size"]);
  expect(await titles('"the size"')).toEqual(["Check the size"]);
  expect(await find("f39")).toMatchObject([{ match: { kind: "file", text: "f39.txt" } }]);
  expect(await find("flies zeppelin")).toMatchObject([{ match: { kind: "prompt", text: "What flies?" } }]);
  for (const query of ["42output", "zeppelin größe", '"size the"', "_"]) expect(await titles(query)).toEqual([]);
});

test("the list covers subfolders, --all covers the rest, and a cut list says so", async () => {
  const { space, say, titles } = await withSessions(["a", "b"]);
  await say("Above");
  await say("Below", "--cwd", "sub");
  expect(await titles("--cwd", "sub")).toEqual(["Below"]);
  expect(await titles("--cwd", "sub", "--all")).toEqual(["Below", "Above"]);
  const { stdout, stderr } = await cli(space, ["sessions", "--limit", "1"]);
  expect(stdout).toMatch(/^\w{12} {2}just now +Below \(sub\)\n$/);
  expect(stderr).toContain("--limit N lists more");
});

test("a name is the title, and resumes the session", async () => {
  const { model, say, titles } = await withSessions(["one", "two", "three"]);
  await say("First", "--name", "Login bug");
  await say("Other");
  await say("Again", "--resume", "login BUG");
  expect(
    model.requests
      .at(-1)
      .messages.slice(1)
      .map(({ content }) => content),
  ).toEqual(["First", "one", "Again"]);
  expect(await titles("login")).toEqual(["Login bug"]);
});

test("a fork has the history and what was read, and leaves its original as it was", async () => {
  const read = calling("read_file", { file_path: "sub/keep" });
  const write = calling("write_file", { file_path: "sub/keep", content: "new" });
  const { space, model, say, find } = await withSessions([read, "one", write, "two"]);
  await say("First");
  const [{ id }] = await find();
  await say("Second", "--continue", "--fork");
  expect(space.read("sub/keep")).toBe("new");
  expect(await find("two")).toMatchObject([{ title: "First", forked_from: id }]);
  await say("Third", "--resume", id);
  expect(JSON.stringify(model.requests.at(-1))).not.toContain("Second");
  expect(await say("Alone", "--fork")).toMatchObject({ code: 2, stderr: expect.stringContaining("--continue") });
  expect(await say("Which?", "--resume")).toMatchObject({ code: 2, stderr: expect.stringContaining("sessions") });
});

test("a session goes back to its folder, or with --cwd says that it has moved", async () => {
  const touch = (name) => [calling("bash_exec", { command: `touch ${name}` }), "Made."];
  const { space, say } = await withSessions(["one", ...touch("back"), ...touch("here")]);
  await say("First", "--cwd", "sub", "--name", "below");
  expect((await say("Go", "--resume", "below")).stderr).toContain(`this session's folder, ${space.path("sub")}`);
  expect((await say("Go", "--resume", "below", "--cwd", ".")).stderr).toContain(`began in ${space.path("sub")}`);
  expect([space.has("sub/back"), space.has("here")]).toEqual([true, true]);
});
