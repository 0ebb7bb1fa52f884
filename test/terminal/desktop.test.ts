import { expect, test } from "vitest";
import { BIN } from "../support/cli.js";
import { calling } from "../support/scripted-model.js";
import { heldReply, terminal } from "./tmux.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("Ctrl+G gives the draft and the keys to the editor, and a failed one loses nothing", async (context) => {
  const term = await terminal(context, { isStarted: false });
  const path = term.withProgram(
    "ed2",
    'echo "editing $(cat "$1")"; read more; [ "$more" ] && printf "\\n\\t$more\\n" >> "$1"',
  );
  await term.start(undefined, `${path} EDITOR=ed2`);
  term.type("one");
  term.press("C-g");
  await term.shows(/editing one$/);
  term.press("Enter");
  await term.shows(/ed2 ended with code 1.*\n› one\n/s);
  term.press("C-g");
  await term.shows(/editing one$/);
  term.enter("two");
  await term.shows("› one\n  ⇥two");
  term.press("Enter");
  await term.sees("done");
  expect(term.prompts()).toEqual(["one\n\ttwo"]);
});

test("Ctrl+V pastes the clipboard's image, and a dropped image file is attached", async (context) => {
  const term = await terminal(context, { isStarted: false, files: { "my shot.png": Buffer.from(PNG, "base64") } });
  await term.start(undefined, `${term.withProgram("xclip", "cat ../clip")} DISPLAY=:none`);
  term.press("C-v");
  await term.sees("The clipboard holds no image.");
  term.space.sh("cp 'my shot.png' ../clip");
  term.type("compare");
  term.press("C-v");
  await term.shows("› compare [image 1]");
  term.tmux("set-buffer", `'${term.space.path("my shot.png")}' `, ";", "paste-buffer", "-p");
  await term.shows(/\[image 1\] @"\/.*my\s+shot\.png"/s);
  term.press("Enter");
  await term.sees("done");
  expect(term.prompts()[0].filter(({ image_url }) => image_url?.url.endsWith(PNG))).toHaveLength(2);
});

test("/copy puts the answer, or its code, on the clipboard, and asks the terminal where there is none", async (context) => {
  const answer = "Run:\n\n```sh\nmake all\n```";
  const term = await terminal(context, { script: [answer] });
  await term.run("/copy", "There is no answer to copy yet.");
  await term.run("how?", "make all");
  await term.run("/copy", "Copied 5 lines.");
  expect(term.tmux("show-buffer")).toBe(answer);
  await term.exit();
  await term.start([...term.model.flags, "--continue"], "TMUX=");
  await term.run("/copy code", "Sent 1 line");
  await term.until(() => expect(term.raw()).toContain(`\x1b]52;c;${btoa("make all")}\x07`));
});

test("it rings for a question and for a turn's end once the user is away, and not before", async (context) => {
  const held = heldReply();
  const script = [calling("ask", { question: "Which?" }), held.reply];
  const term = await terminal(context, { script, config: '[terminal]\nnotify_after = "1s"' });
  const rings = () => term.raw().split("\x07").length - 1;
  term.enter("go");
  await term.sees("? Which?");
  await term.until(() => expect(rings()).toBe(1));
  term.enter("that");
  await term.sees("│ that");
  const answeredAt = Date.now();
  await term.until(() => expect(Date.now() - answeredAt).toBeGreaterThan(1000));
  await held.write("over");
  await held.end();
  await term.until(() => expect(rings()).toBe(2));

  await term.exit();
  term.space.configure('[terminal]\nnotify_after = "1h"');
  await term.start();
  await term.run("quick", "done");
  await term.exit();
  expect(rings()).toBe(2);
});

test("the footer follows the branch, and /init, /review and a project's command send their prompts", async (context) => {
  const files = { ".claude/commands/fix.md": "---\ndescription: Fix a bug\n---\nFix $1 as $2 says." };
  const term = await terminal(context, { files });
  await term.run("!git init -q -b trunk", /\n {2}\S*work \(trunk\) · /);
  term.type("/fi");
  await term.shows(/\/fix +Fix a bug/);
  term.enter("\ta.ts Ada");
  await term.sees("done");
  await term.run("/review main", "done");
  await term.run("/init", "done");
  expect(term.prompts().slice(1)).toEqual([
    "Fix a.ts as Ada says.",
    expect.stringMatching(/^Review this: main/),
    expect.stringMatching(/^Write an AGENTS\.md/),
  ]);
});

test("bash completes commands, flags, their values and sessions' names", async (context) => {
  const term = await terminal(context, { flags: ["--name", "'login bug'"] });
  await term.run("hi", "done");
  await term.exit();
  term.enter(
    `${term.withProgram("handloom", `exec ${process.execPath} ${BIN} "$@"`)}; eval "$(handloom completion bash)"; clear`,
  );
  term.type("handloom --perm\tpl\t--resume lo\tses\t--j\t");
  await term.shows("$ handloom --permission plan --resume login\\ bug sessions --json");
});
