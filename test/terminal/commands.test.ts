import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { mockHub } from "../support/hub.js";
import { referenceServer } from "../support/mcp.js";
import { calling } from "../support/scripted-model.js";
import { serve } from "../support/server.js";
import { terminal } from "./tmux.js";

test("/help lists every command, the features' too, and a slip gets a suggestion", async (context) => {
  const term = await terminal(context);
  await term.run("/help", "Ctrl+Z");
  const own = "help model tools permission thinking undo redo diff jobs compact context cost clear resume exit memory";
  expect(term.text().match(/(?<=^ {2}\/)\w+(?= {2})/gm)).toEqual(expect.arrayContaining(own.split(" ")));
  await term.run("/modle", "There is no /modle. Did you mean /model?");
  await term.run("/thinking hard", "Use one of auto, off, low, medium, high, xhigh, max.");
  await term.run("/memory", /\w.*\n\n›/);
  expect(term.model.requests).toEqual([]);
});

test("/model, /thinking and /permission change the next request", async (context) => {
  const term = await terminal(context, { script: ["hello", calling("bash", { command: "touch f" })] });
  await term.run("hi", "hello");
  await term.run("/model other", "Now using openai/other.");
  await term.run("/THINKING High", "Thinking is high.");
  term.enter("/permission");
  await term.sees("› 4. workspace-write");
  term.enter("read");
  await term.sees("openai/other · thinking high · read-only");
  await term.run("go", /permission denied.*done/s);
  expect(term.model.requests[1]).toMatchObject({ model: "other", reasoning_effort: "high" });
  expect(term.prompts()).toEqual(["hi", "go"]);
});

test("/tools is remembered, and the environment wins", async (context) => {
  const term = await terminal(context);
  await term.run("/tools lean", "The set is lean");
  await term.run("hi", "done");
  expect(term.model.advertised()).not.toContain("bash_exec");
  await term.exit();
  await term.start();
  await term.run("/tools", "The set is lean");
  await term.run("/tools full", "The set is full");
  await term.exit();
  await term.start(undefined, "HANDLOOM_LEAN_MODE=true");
  await term.run("/tools", "The set is lean");
});

test("/diff shows the changes, /undo lists them and asks, and /redo brings them back", async (context) => {
  const script = [calling("bash", { command: "echo new > a.txt; printf 'a\\0' > b.bin" })];
  const term = await terminal(context, { script, files: { "a.txt": "old\n" } });
  await term.run("/diff", "This conversation has changed no file.");
  await term.run("change it", "done");
  await term.run("/diff", "a.txt +1 -1\n     1 - old\n     1 + new\n\n  b.bin (added, binary)");
  async function answer(command, choice, outcome) {
    term.enter(command);
    await term.sees(/Go on and \w+ it\?\n+› 1\. /);
    term.enter(choice);
    await term.sees(outcome);
    return [term.space.read("a.txt"), term.space.has("b.bin")];
  }
  expect(await answer("/undo", "2", /Restore: a\.txt\n +Remove: b\.bin.*Nothing was changed/s)).toEqual([
    "new\n",
    true,
  ]);
  expect(await answer("/undo", "1", 'Undid "change it"')).toEqual(["old\n", false]);
  expect(await answer("/redo", "1", 'Redid "change it"')).toEqual(["new\n", true]);
});

test("the footer and /cost give the cost, also after a resume", async (context) => {
  const config = '[models."openai/scripted"]\ninput_price = 25000\noutput_price = 0';
  const term = await terminal(context, { config });
  await term.run("hi", /done.*↓1 · \$0\.25/s);
  await term.exit();
  await term.start([...term.model.flags, "--continue"]);
  await term.run("again", /↓2 · \$0\.50/);
  await term.run("/cost", "This conversation has cost $0.50");
  expect(term.model.requests).toHaveLength(2);
});

test("/context, /compact, /clear and /resume", async (context) => {
  const script = ["a long answer ".repeat(300), "second answer", "the summary", "fresh answer"];
  const term = await terminal(context, { script });
  await term.run("/compact", "There is nothing to summarise yet.");
  await term.run("/resume", "There is no earlier conversation");
  await term.run("first", "a long answer");
  await term.run("second", "second answer");
  await term.run("/context", /Instructions +\d+.*Tools.*Messages +1\.1k.*Free.*20 sent/s);
  await term.run("/cost", "The cost is not known.");
  await term.run("/compact the ports", "Compacted the conversation");
  expect(term.model.requests[2].messages[0].content).toContain("the ports");
  await term.run("/clear", "This is a new conversation.");
  await term.run("third", "fresh answer");
  expect(term.prompts()).toEqual(["third"]);

  term.enter("/resume");
  await term.sees("› 1. first");
  term.press("Enter");
  await term.sees("› /resume\n\n› first\n\n› second\n\n  second answer\n\n  Resumed");
  await term.run("fourth", "done");
  expect(term.prompts()).toEqual(["first", expect.stringContaining("the summary"), "second", "fourth"]);
  await term.exit();
  await term.start([...term.model.flags, "--continue"]);
  await term.sees("› fourth\n\n  done");
});

test("the first run offers what this machine has, the choice is remembered, and /model lists them again", async (context) => {
  const term = await terminal(context, { isStarted: false });
  const lab = await serve((_request, response) => response.end('{"data":[{"id":"small"},{"id":"large"}]}'));
  term.space.configure(`[providers.lab]\nbase_url = "${lab}"`);
  term.launch([]);
  await term.sees(/› 1. lab\/small.*2. lab\/large.*local\/\S+ +2.5 GB, not downloaded/s);
  term.press("Escape");
  await term.sees(/No model is chosen.*no model/s);
  term.enter("hi");
  await term.sees("1. lab/small");
  term.enter("2");
  await term.sees(/lab\/large · .*% of/);
  await term.exit();
  await term.start([]);
  term.enter("/model");
  await term.sees("› 2. lab/large");
  term.enter("lab/sm");
  await term.sees("Now using lab/small.");
});

test("a download shows its progress, and Esc stops it", async (context) => {
  const repos = { "Qwen/Qwen3-4B-GGUF": { "Qwen3-4B-Q4_K_M.gguf": "x".repeat(2000) } };
  const hub = await mockHub(repos, (response, bytes) => response.write(bytes.subarray(0, 1000)));
  const term = await terminal(context, { isStarted: false, env: { HF_ENDPOINT: hub.origin } });
  // The engine is installed before the weights are fetched. This npm succeeds without doing it.
  term.space.sh("mkdir ../bin && printf '#!/bin/sh\\n' > ../bin/npm && chmod +x ../bin/npm");
  term.launch([], `PATH=${term.space.root}/bin:$PATH`);
  await term.sees("› 1. local/Qwen/Qwen3-4B-GGUF");
  term.press("Enter");
  await term.sees(/Downloading Qwen.*[━─]{20} .* of 2 KB/s);
  term.press("Escape");
  await term.sees(/\(2 KB\)\n\n›\n\n.* no model/);
});

test("a skill completes as a command, and sends its text", async (context) => {
  const skill = "---\nname: review\ndescription: Review a file\n---\nRead it with care.";
  const term = await terminal(context, { files: { ".handloom/skills/review/SKILL.md": skill } });
  term.type("/rev");
  await term.sees(/→ \/review +Review a file/);
  term.enter("\tcart.js");
  await term.sees("done");
  expect(term.prompts()).toEqual([expect.stringMatching(/Read it with care.*cart\.js/s)]);
});

test("/mcp and /debug show their state", async (context) => {
  const [command, ...args] = referenceServer("everything");
  const config = `[debug]\nenable = true\n[mcp.servers.all]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}`;
  const script = [calling("all.echo", { message: "ping" })];
  const term = await terminal(context, { script, files: { "../home/.handloom/config.toml": config } });
  await term.run("go", /all\.echo ping.*done/s);
  await term.run("/mcp", /all.*\d+ tools/);
  await term.run("/debug", "There is no live debug session.");
});

test("with the store locked, the user's own command runs, and Esc ends the wait", async (context) => {
  const term = await terminal(context, { files: { a: "alpha" } });
  const holder = new DatabaseSync(`${term.space.home}/.handloom/handloom.db`, { timeout: 5000 });
  onTestFinished(() => holder.close());
  holder.exec("BEGIN IMMEDIATE");
  term.enter("!cat a");
  await term.sees("alpha");
  await term.sees("Waiting up to");
  term.press("Escape");
  await term.sees("Cancelled.");
});
