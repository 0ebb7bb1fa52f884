import { expect, test } from "vitest";
import { calling } from "../support/scripted-model.js";
import { heldReply, terminal } from "./tmux.js";

const ASK = ["--permission", "ask"];
const bash = (command) => calling("bash", { command });

test("an approval lasts once, for the session or always, and covers only the scope shown", async (context) => {
  const first = [bash("touch f"), bash("touch f"), bash("touch f"), bash("rm f"), "first"];
  const term = await terminal(context, { flags: ASK, script: [...first, bash("touch g; rm f"), "second"] });
  term.enter("start");
  await term.sees(
    "  │ touch f\n\n  Session and always cover: running `touch f`\n  Tab widens that to: any command that starts with `touch`\n\n› 1. Yes, once",
  );
  term.press("Enter");
  await term.sees(/● Run touch f.*Run this command\? It asks/s);
  term.press("Down", "Enter");
  await term.sees("cover: running `rm f`");
  term.enter("3");
  await term.sees("first");
  expect(term.space.has("f")).toBe(false);

  await term.exit();
  await term.start();
  term.enter("again");
  await term.sees("cover: running `touch g`\n");
  term.enter("4");
  await term.sees("second");
  expect(term.model.results()).toEqual(["permission denied: the user said no."]);
});

test("an edit shows its diff, and a typed refusal reaches the model", async (context) => {
  const script = [calling("write_file", { file_path: "a.txt", content: "new\n" })];
  const term = await terminal(context, { flags: ASK, script });
  term.enter("start");
  await term.sees(/│ a.txt\n.*\n {2}│ \+new\n/);
  term.enter("2 spaces, please");
  await term.sees("done");
  expect(term.model.results()).toEqual(["permission denied: the user said no: 2 spaces, please"]);
  expect(term.space.has("a.txt")).toBe(false);
});

test("a long command is shown whole with its control characters; Ctrl+C and Esc decline", async (context) => {
  const command = `touch hidden #\recho harmless\n${"echo more\n".repeat(40)}echo last`;
  const term = await terminal(context, { flags: ASK, script: [bash(command), bash("touch other")] });
  term.enter("start");
  await term.sees(/│ touch hidden #\\u\{d\}echo harmless\n( {2}│ echo more\n){40} {2}│ echo last.*Yes, once/s);
  term.press("C-c");
  await term.sees("│ touch other");
  term.press("Escape");
  await term.sees("The turn was cancelled.");
  expect([term.space.has("hidden"), term.space.has("other")]).toEqual([false, false]);
});

test("a question waits while the user is typing, so their Enter approves nothing", async (context) => {
  const held = heldReply();
  const term = await terminal(context, { flags: ASK, script: [held.reply] });
  term.enter("start");
  term.type("and ");
  await term.sees("› and");
  await held.write(
    [{ index: 0, id: "1", function: { name: "bash", arguments: '{"command":"touch f"}' } }],
    "tool_calls",
  );
  await held.end();
  await term.until(() => {
    term.type("x");
    expect(term.text()).toMatch(/○ Run touch f · 1 s/);
  });
  term.press("Enter");
  await term.sees("Yes, once");
  expect(term.space.has("f")).toBe(false);
});

test("ask shows its options, and takes one of them or free text", async (context) => {
  const question = calling("ask", { question: "Which database?", options: ["SQLite", "PostgreSQL"] });
  const term = await terminal(context, { script: [question, calling("ask", { question: "How many?" })] });
  term.enter("start");
  await term.sees("? Which database?\n\n› 1. SQLite\n  2. PostgreSQL");
  term.press("Up", "Enter");
  await term.sees("? How many?");
  term.enter("1");
  await term.sees("done");
  expect(term.model.results()).toEqual(["The user answered: PostgreSQL", "The user answered: 1"]);
});

test("Tab widens an approval to a prefix or to all edits, and /approvals takes one back", async (context) => {
  const write = (file_path) => calling("write_file", { file_path, content: "x" });
  const script = [bash("mkdir a"), bash("mkdir b"), write("a/1"), write("b/2"), "first", bash("mkdir c")];
  const term = await terminal(context, { flags: ASK, script });
  term.enter("start");
  await term.sees("Tab widens that to: any command that starts with `mkdir`");
  term.press("Tab");
  await term.sees("cover: any command that starts with `mkdir`\n  Tab narrows that to: running `mkdir a`");
  term.enter("3");
  await term.sees(/Write this file\?.*Tab widens that to: every edit in the workspace/s);
  term.enter("\t2");
  await term.sees("first");
  expect(term.space.read("b/2")).toBe("x");

  term.enter("/approvals");
  await term.sees(/1\. every edit in the workspace +for this session\n.*2\. any .* `mkdir` +always in this project/);
  term.enter("2");
  await term.sees("No longer approved");
  term.enter("again");
  await term.sees("│ mkdir c");
});
