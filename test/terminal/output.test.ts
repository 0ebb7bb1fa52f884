import { expect, test } from "vitest";
import { calling } from "../support/scripted-model.js";
import { serve } from "../support/server.js";
import { respond, workflowFiles } from "../support/workflows.js";
import { heldReply, terminal, WAITING } from "./tmux.js";

const EDIT = [
  calling("read_file", { file_path: "a.txt" }),
  calling("edit_file", { file_path: "a.txt", old_string: "four", new_string: "FOUR" }),
];
const FILES = { "a.txt": "one\ntwo\nthree\nfour\nfive\nsix\nseven\n" };

test("streams dimmed reasoning, and Markdown with highlighted code", async (context) => {
  const held = heldReply();
  const term = await terminal(context, { script: [held.reply] });
  term.enter("start");
  await held.write("Let me think.", "reasoning_content");
  await term.sees(/Let me think.\n\n. Thinking/);
  await held.write("A **bold** plan:\n```js\nreturn 'x';");
  await term.sees("  A bold plan:\n  ```js\n  return 'x';");
  await held.end();
  await term.sees("return 'x';\n\n›");
  for (const styled of ["\x1b[2m\x1b[3mLet me think.", "\x1b[1mbold", "\x1b[35mreturn", "\x1b[32m"])
    expect(term.raw()).toContain(styled);
});

test("shows a plan, and a capped red and green diff that the model never gets", async (context) => {
  const plan = calling("todo", {
    items: [{ text: "Read", state: "done" }, { text: "Edit", state: "in_progress" }, "Check"],
  });
  const big = calling("write_file", { file_path: "big.txt", content: "line\n".repeat(200) });
  const term = await terminal(context, { files: FILES, script: [plan, ...EDIT, big] });
  await term.run("start", "done");
  expect(term.text()).toContain("  ✓ Read\n  ▸ Edit\n  ○ Check");
  expect(term.text()).toMatch(
    /● Edit a.txt · \+1 -1.*\n +2 +two\n +3 +three\n +4 - four\n +4 \+ FOUR\n +5 +five\n +6 +six\n\n/,
  );
  expect(term.text()).toContain("30 + line\n    … 170 more lines");
  expect(term.raw()).toContain("\x1b[31m- four");
  expect(term.raw()).toContain("\x1b[32m+ FOUR");
  expect(term.model.results()[2]).toBe("Edited a.txt (+1 -1).");
});

test("NO_COLOR leaves no colour", async (context) => {
  const script = [...EDIT, "# Title\n```js\nreturn 1;\n```"];
  const term = await terminal(context, { files: FILES, script, env: { NO_COLOR: "1" } });
  await term.run("start", /4 \+ FOUR.*return 1;/s);
  expect(
    term
      .raw()
      .split("\x1b[")
      .filter((code) => /^(\d+;)*([349][0-8]|10\d)[;m]/.test(code)),
  ).toEqual([]);
});

test("a running call shows its time and output, and a stall is warned of", async (context) => {
  const term = await terminal(context, { script: [calling("bash", { command: WAITING })], isStarted: false });
  term.space.configure('[agent]\nstall_timeout = "3s"');
  await term.start();
  term.enter("start");
  await term.sees(/○ Run echo part.* · \d s\n {2}│ part2/);
  await term.sees("! bash_exec has stalled");
});

test("a workflow's resources tick off", async (context) => {
  const held = heldReply();
  const url = await serve(held.reply);
  const resources = { first: respond("one"), second: { requires: ["first"], httpClient: { method: "GET", url } } };
  const files = workflowFiles("flows/report", { ...resources, answer: respond("ready", ["second"]) });
  const term = await terminal(context, {
    files,
    flags: ["flows"],
    script: [calling("report", { input: "now" })],
    isStarted: false,
  });
  term.space.configure(`[tools.web]\nallow_hosts = ["${new URL(url).host}"]`);
  await term.start();
  term.enter("start");
  await term.sees("  ✓ first\n  ▸ second");
  await held.end();
  await term.sees(/● report now.*\n {2}✓ first\n {2}✓ second\n {2}✓ answer\n\n {2}done/);
});

test("control sequences from the model or a tool never reach the terminal", async (context) => {
  const codes = "\x1b]0;owned\x07\x1b[2J\x1b[41m\x9b2J\x1b]52;c;b3duZWQ=\x07\x1bc";
  const script = [
    { text: ["A\x1b", "[41mB ", codes], calls: [["bash", { command: `cat codes; sleep 0.3 # ${codes}` }]] },
    calling("write_file", { file_path: `f${codes}`, content: codes }),
    calling("todo", { items: [{ text: codes, state: "in_progress" }] }),
    `\`\`\`${codes}\n${codes}\n\`\`\`\nthe end`,
  ];
  const term = await terminal(context, { script, files: { codes: `1/3\r2/3\r3/3\n${codes}E\n` } });
  await term.run("start", /AB.*│ 3\/3\n.*the end/s);
  const ours = term.raw().slice(term.raw().indexOf("Handloom"));
  expect(["\x1b]", "\x07", "\x1b[2J", "\x1b[41m", "\x9b", "\x1bc"].filter((code) => ours.includes(code))).toEqual([]);
});

test("each line appears once, however the window is resized while it streams", async (context) => {
  const held = heldReply();
  const term = await terminal(context, { script: [held.reply], columns: 120, rows: 24 });
  term.enter("start");
  const numbers = Array.from({ length: 100 }, (_, index) => `#${index}.`);
  for (const [index, number] of numbers.entries()) {
    await held.write(`\nline ${number} ${"word ".repeat(18)}`);
    if (index % 20 !== 10) continue;
    await term.sees(number);
    await term.resize(index % 40 === 10 ? 40 : 120);
  }
  await held.end();
  await term.sees(/#99[^⠀-⣿]*$/);
  const draft = `draft ${"x ".repeat(50)}`;
  await term.resize(120);
  term.type(draft);
  await term.sees(draft.trim());
  await term.resize(40);
  await term.sees(/› draft( x)+\n {2}x/);
  const text = term.text("-J");
  expect(text.match(/#\d+\.|Handloom|draft|scripted|Working/g)).toEqual(["Handloom", ...numbers, "draft", "scripted"]);
});

test("wide characters wrap, and a window of one column does no harm", async (context) => {
  const wide = "語".repeat(41);
  const term = await terminal(context, {
    columns: 80,
    script: [wide, `| a | b |\n|-|-|\n| ${wide} | - x |\n\n> - ${wide}`],
  });
  term.enter(wide);
  await term.sees(`  ${"語".repeat(39)}\n  語語\n\n›\n`);
  await term.resize(1);
  term.enter(wide);
  await term.until(() => expect(term.raw()).toContain("└"));
  await term.resize(80);
  await term.run("still there?", "done");
  expect(term.prompts()).toEqual([wide, wide, "still there?"]);
});

test("a redraw writes no more after 5,000 lines than after 50", async (context) => {
  const lines = (count) => `${Array.from({ length: count }, (_, index) => `line ${index}`).join("\n")}\nend ${count}`;
  const term = await terminal(context, { script: [lines(50), lines(5000)] });
  async function bytesOfRedraws(count) {
    await term.run("more", `end ${count}`);
    term.type("a");
    await term.until(() => expect(term.raw()).toMatch(/a\S*\[7m[^›]*$/));
    const before = term.raw().length;
    await term.resize(90);
    await term.until(() => expect(term.raw().slice(before)).toContain("% of"));
    const frames = term.raw().slice(before).split("\x1b[?2026h");
    term.press("C-c");
    await term.resize(100);
    return Math.max(...frames.map((frame) => frame.replace(/\d+%|↑[\d.k]+/g, "").length));
  }
  const short = await bytesOfRedraws(50);
  expect(await bytesOfRedraws(5000)).toBeLessThanOrEqual(short);
  expect(term.text().match(/^ {2}line \d+$/gm)).toHaveLength(5050);
});

test("the footer warns when there is no sandbox", async (context) => {
  const term = await terminal(context, { isStarted: false });
  term.space.sh("mkdir ../bin; for name in bwrap sandbox-exec; do ln -s /usr/bin/false ../bin/$name; done");
  await term.start(undefined, `HANDLOOM_SANDBOX=auto PATH=${term.space.root}/bin:$PATH`);
  await term.sees(/% of 128k\n {2}There is no sandbox/);
});
