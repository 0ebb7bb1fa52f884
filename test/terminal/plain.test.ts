import { expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { calling } from "../support/scripted-model.js";
import { stage, terminal } from "./tmux.js";

test("piped lines are prompts and commands, and never approve a call", async () => {
  const { space, model } = await stage({ script: [calling("bash", { command: "touch f" }), "one\x1b[2J", "two"] });
  const input = "\uFEFF/permission ask\r\n\r\nfirst\r\nyes\r\n!echo hi\r\n/exit\r\nnever\r\n";
  expect(await cli(space, model.flags, { input })).toEqual({
    code: 0,
    stdout: "The mode is ask: asks before each write and command.\none\ntwo\nhi\n",
    stderr: "handloom: bash_exec touch f\nhandloom: bash_exec echo hi\n",
  });
  expect(space.has("f")).toBe(false);
});

test("a line that fails makes the exit code 1, and the rest still runs", async () => {
  const { space, model } = await stage();
  expect(await cli(space, model.flags, { input: "/nonesuch\nhi" })).toEqual({
    code: 1,
    stdout: "done\n",
    stderr: "handloom: warning: There is no /nonesuch. See /help.\n",
  });
});

test("/model tool set is not taken for a model's name", async () => {
  const { space, model } = await stage();
  const { stderr } = await cli(space, model.flags, { input: "/model tool set rounds 50\nhi" });
  expect([stderr, model.requests[0].model]).toEqual([expect.stringContaining("under [agent]"), "scripted"]);
});

test("with stdout in a file, the prompt and questions stay on the terminal", async (context) => {
  const term = await terminal(context, { script: [calling("bash", { command: "touch f" })], isStarted: false });
  term.launch([...term.model.flags, "--permission", "ask", "> out"]);
  await term.sees(/^>$/);
  term.enter("start");
  await term.sees("[once, session, always, no, session-similar, always-similar]");
  term.enter("once");
  await term.sees(/once\n>$/);
  term.press("C-d");
  await term.sees(/\$$/);
  expect([term.space.read("out"), term.space.has("f")]).toEqual(["done\n", true]);
});
