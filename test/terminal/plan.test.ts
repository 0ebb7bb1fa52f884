import { expect, test } from "vitest";
import { calling } from "../support/scripted-model.js";
import { terminal } from "./tmux.js";

const propose = (plan) => calling("propose_plan", { plan });
const write = calling("write_file", { file_path: "a.txt", content: "new\n" });

test("a plan is refused, then edited and approved, and work goes on in the former mode", async (context) => {
  const script = [write, propose("1. Write **b.txt**"), propose("1. Write `a.txt`"), write];
  const term = await terminal(context, {
    script,
    flags: ["--permission", "ask"],
    env: { EDITOR: "echo 2. Test it >>" },
  });
  term.press("BTab");
  await term.shows(" · plan · ");
  term.enter("fix it");
  await term.sees(
    /the mode is plan.*1\. Write b\.txt\n.*Go ahead with this plan, in the mode ask\?\n\n› 1\. Yes, go ahead/s,
  );
  term.enter("the other file");
  await term.sees(/● Plan · refused.*1\. Write a\.txt.*Edit the plan first/s);
  term.enter("2");
  await term.sees(/The plan as you left it:\n.*Test it.*Yes, go ahead/s);
  expect(term.space.has("a.txt")).toBe(false);
  term.press("Enter");
  await term.sees(/● Plan · approved.*Write this file\? It asks because the mode is ask/s);
  term.press("Enter");
  await term.shows(/done.* · ask · /s);
  expect(term.model.results().slice(1, 3)).toEqual([
    expect.stringContaining("They said: the other file"),
    expect.stringMatching(/edited and approved.*2\. Test it$/s),
  ]);
  expect(term.space.read("a.txt")).toBe("new\n");
});

test("/plan TEXT enters the mode without changing the request's start, and /plan leaves it", async (context) => {
  const term = await terminal(context);
  await term.run("hi", "done");
  await term.run("/plan a cache", /done.* · plan · /s);
  const [first, second] = term.model.requests;
  expect([second.tools, second.messages.slice(0, 2)]).toEqual([first.tools, first.messages]);
  expect(term.prompts().join("\n")).toMatch(/propose_plan.*\na cache$/s);
  await term.run("/plan", "The mode is workspace-write");
});

test("plan mode that was turned on just before the exit is on after a resume", async (context) => {
  const term = await terminal(context);
  await term.run("hi", "done");
  term.press("BTab");
  await term.shows(" · plan · ");
  await term.exit();
  await term.start([...term.model.flags, "--continue"]);
  await term.sees(/left in plan mode.* · plan · /s);
});
