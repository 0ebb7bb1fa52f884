import { expect, test } from "vitest";
import { calling } from "../support/scripted-model.js";
import { heldReply, terminal } from "./tmux.js";

const bash = (command) => calling("bash", { command });

test("/diff pages through a session, and shows a turn or a path", async (context) => {
  const script = [bash("seq 700 > long.txt; rm old.txt"), "one", bash("echo two > a.txt"), "two"];
  const term = await terminal(context, { script, files: { "a.txt": "one\n", "old.txt": "bye\n" } });
  await term.run("first", /± long\.txt \(added\), old\.txt \(deleted\).*one/s);
  await term.run("second", /± a\.txt · Ctrl\+O.*two/s);
  term.enter("/diff");
  await term.shows(/^This conversation: 3 files, \+701 -2\na\.txt \+1 -1\nlong.*q closes/s);
  term.press("Right", "Right");
  await term.shows(/^.*\nlong\.txt \+700 -0 \(added\)\n +1 \+ 1\n/);
  term.enter("/654");
  await term.shows(/^.*\n 654 \+ 654\n/);
  term.type("G");
  await term.shows(/700 \+ 700\n\nold\.txt \+0 -1 \(deleted\)\n +1 - bye\n100%/);
  term.type("q");
  await term.shows(/› second.*› \/diff\n\n›\n/s);
  expect(term.text()).not.toContain("654");

  await term.run("/diff last", /The turn "second": 1 file, \+1 -1\n\n.*\n +1 - one\n +1 \+ two/);
  await term.run("/diff 1 old.txt", /The turn "first": 1 file.*1 - bye/s);
  await term.run("/diff nowhere", "has changed no file at nowhere.");
  await term.run("/diff 9", "There is no prompt 9");
});

test("a failure's lines are shown, and Ctrl+O has all of a cut output and a command's diff", async (context) => {
  const failing = "seq 100; echo 'AssertionError: 1 != 2'; echo '  at a.js:7'; seq 200 300; exit 1";
  const script = [bash("echo new > a.txt"), bash(failing), bash("seq 30000")];
  const term = await terminal(context, { script, files: { "a.txt": "old\n" } });
  await term.run("go", "done");
  expect(term.text()).toMatch(
    /… 100 earlier lines · Ctrl\+O\n.*AssertionError: 1 != 2\n.*at a\.js:7\n.*│ 300\n.*exit code 1/s,
  );
  expect(term.text()).toMatch(/● Run seq 30000 · 168\.9 KB.*… earlier lines.*│ 30000\n\n/s);
  expect(term.text()).not.toMatch(/spill|bash_exec|read_file/);
  term.press("C-o");
  await term.shows(/^Run seq 30000 · 3 of 3\n\n1\n2\n/);
  term.enter("/15000");
  await term.shows("\n15000\n15001\n");
  term.press("Left", "Left");
  await term.shows(/1 of 3.*a\.txt \+1 -1\n +1 - old\n +1 \+ new/s);
  term.press("C-o");
  await term.shows(/done\n\n›\n/);
});

test("a turn goes on under the pager, and its question waits there", async (context) => {
  const held = heldReply();
  const term = await terminal(context, { flags: ["--permission", "ask"], script: [bash("seq 50"), held.reply] });
  term.enter("go");
  await term.sees("│ 50");
  term.press("C-o");
  await term.shows("q closes");
  await held.write("Said meanwhile.\n\n");
  await held.write(
    [{ index: 0, id: "1", function: { name: "bash", arguments: '{"command":"touch f"}' } }],
    "tool_calls",
  );
  await held.end();
  await term.shows("A question is waiting");
  term.press("Enter", "q");
  await term.shows(/Said meanwhile\..*Yes, once/s);
  expect(term.space.has("f")).toBe(false);
});
