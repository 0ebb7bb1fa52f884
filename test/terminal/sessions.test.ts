import { expect, test } from "vitest";
import { calling } from "../support/scripted-model.js";
import { heldReply, terminal } from "./tmux.js";

const bash = (command) => calling("bash", { command });

async function afterThreeTurns(context) {
  const script = ["kept", bash("echo two > a; mkdir d; touch d/b"), "changed", bash("echo three > a"), "again"];
  const term = await terminal(context, { script, files: { a: "one\n" } });
  await term.run("first", "kept");
  await term.run("second", "changed");
  await term.run("!touch mine", "mine (added)");
  await term.run("third", "again");
  return { ...term, state: () => term.space.sh("cat a; ls") };
}

test("Esc Esc takes back the conversation and the files, and the branch that was left can be resumed", async (context) => {
  const term = await afterThreeTurns(context);
  term.press("Escape");
  term.press("Escape");
  await term.shows(/Go back to before which prompt\?.*2\. second +just now · changed \d files\n› 3\. third/s);
  term.press("Up", "Enter");
  await term.shows(/Changed since: a, d\/b, mine\n\n› 1\. The conversation and the files/);
  term.press("Enter");
  await term.shows(/back to before "second".*\n› second\n/s);
  expect(term.state()).toBe("one\na\n");
  term.enter(", but better");
  await term.sees("done");
  expect(term.prompts()).toEqual(["first", "second, but better"]);

  const [, left] = /\/resume (\w{12}) returns/.exec(term.text());
  await term.run(`/resume ${left}`, /› third.*Resumed/s);
  await term.run("fourth", "done");
  expect(term.prompts().filter((text) => !text.includes(" "))).toEqual(["first", "second", "third", "fourth"]);
  expect(term.prompts().at(-2)).toContain("took back changes");
});

test("the conversation and the files each go back alone, and the model is told", async (context) => {
  const term = await afterThreeTurns(context);
  await term.run("/rewind 3 conversation", 'back to before "third"');
  expect(term.state()).toBe("three\na\nd\nmine\n");
  term.press("C-c");
  await term.run("/rewind 2 files", /Undid "second" and 2 later turns.\n +Restored: a\n +Removed: d, d\/b, mine/);
  expect(term.state()).toBe("one\na\n");
  await term.run("on", "done");
  expect(term.prompts()).toEqual([
    "first",
    "second",
    expect.stringContaining("took back changes"),
    expect.stringContaining("kept later changes to: a"),
    "on",
  ]);
});

test("compacting is said while it lasts, and a rewind goes back past it", async (context) => {
  const held = heldReply();
  const term = await terminal(context, { script: ["long answer ".repeat(300), "short", held.reply] });
  await term.run("first", "long answer");
  await term.run("second", "short");
  term.enter("/compact");
  await term.shows(/Compacting the conversation… · \d s/);
  await held.write("the summary");
  await held.end();
  await term.shows(/Compacted the conversation.*\n\n›/);
  await term.run("third", "done");
  await term.run("/rewind 2", 'back to before "second"');
  term.press("Enter");
  await term.until(() => expect(term.prompts()).toEqual(["first", "second"]));
  expect(term.model.requests.at(-1).messages[2].content).toContain("long answer");
});

test("/name, /fork, a search in /resume, and the picker of a bare --resume", async (context) => {
  const term = await terminal(context, { script: ["a zeppelin", "a medlar"] });
  await term.run("/name Login bug", /is called Login bug.* · Login bug · /s);
  await term.run("first", "zeppelin");
  await term.run("/fork Other way", "This is a copy");
  await term.run("second", "medlar");
  await term.run("/resume login bug", "Resumed Login bug.");
  await term.run("third", "done");
  expect(term.prompts()).toEqual(["first", "third"]);
  term.enter("/resume medlar");
  await term.shows("› 1. Other way  just now · fork · a medlar\n\n");
  term.press("Escape");
  await term.shows(/\n›\n/);
  await term.exit();

  term.launch([...term.model.flags, "--resume"]);
  await term.shows(/› 1\. Login bug .*\n {2}2\. Other way/);
  term.enter("oth");
  await term.sees("Resumed Other way.");
  await term.run("fourth", "done");
  expect(term.prompts()).toEqual(["first", "second", "fourth"]);
});

test("/export gives Markdown and HTML in which nothing runs, and overwrites nothing", async (context) => {
  const answer = "**Fixed** <script>x()</script> [a](javascript:x()) ![b](http://127.0.0.1/b.png)";
  const script = [bash("echo '```'"), calling("write_file", { file_path: "a", content: "<b>\n" }), answer];
  const term = await terminal(context, { script, files: { "notes.md": "mine" } });
  await term.run("fix <it>", "Fixed");
  await term.run("/export notes.md", "notes.md exists already");
  await term.run("/export", /Saved the conversation in handloom-\w{12}\.md/);
  await term.run("/export out/talk.html", "Saved");
  expect(term.space.sh("cat notes.md handloom-*.md")).toMatch(
    /^mine# fix &lt;it&gt;\n\n## You\n\nfix <it>\n\n## Handloom\n.*````text\n\$ echo '```'\n```\n````.*```diff\n.*\+<b>.*\*\*Fixed\*\*/s,
  );
  const html = term.space.read("out/talk.html");
  expect(html).toMatch(/<ins>\+&lt;b&gt;<\/ins>.*<strong>Fixed<\/strong> &lt;script&gt;/s);
  expect(html).not.toMatch(/<script|<img|href=|<it>|<b>/);
});

test("a rewind leaves alone, and names, a file that the user has changed since", async (context) => {
  const term = await afterThreeTurns(context);
  term.space.put({ a: "by hand\n" });
  await term.run("/rewind 2 files", /Partly undid "second".*Left alone[^\n]*: a\n/s);
  expect(term.state()).toBe("by hand\na\n");
});
