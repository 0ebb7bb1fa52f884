import { expect, test } from "vitest";
import { calling } from "../support/scripted-model.js";
import { heldReply, terminal, WAITING } from "./tmux.js";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

test("edits several lines, takes a paste as one draft, and keeps a history across starts", async (context) => {
  const term = await terminal(context);
  term.type("one\ntwo\\\rthree\x1b\rfour 👩‍👩‍👧\x7f語\r");
  await term.sees("done");
  term.type("\x1b[200~all:\r");
  await term.sees("done\n\n›\n");
  term.type("\tmake\x1b[201~");
  await term.sees("› all:\n  ⇥make");
  expect(term.model.requests).toHaveLength(1);
  term.press("Enter");
  await term.until(() => expect(term.prompts()).toEqual(["one\ntwo\nthree\nfour 語", "all:\n\tmake"]));

  await term.exit();
  await term.start();
  term.press("Up", "Up", "Up");
  await term.sees(/› one\n {2}two\n {2}three\n {2}four 語\n\n.*% of \w+$/);
});

test("completes commands, their options and files", async (context) => {
  const term = await terminal(context, { files: { "src/my cart.js": "let cart;\n", "notes.md": "" } });
  term.type("/th");
  await term.sees("→ /thinking");
  term.type("\th");
  await term.sees("→ high");
  term.press("Tab", "Enter");
  await term.sees("Thinking is high.");

  // The list still shows /help when the rest of the word and Enter arrive together.
  term.type("/");
  await term.sees("→ /help");
  term.enter("jobs");
  await term.sees("There are no jobs.");

  term.type("read @cart");
  await term.sees("→ src/my cart.js");
  term.type("\t\r");
  await term.sees("done");
  expect(term.prompts()).toEqual(["The user attached src/my cart.js:\n1| let cart;", 'read @"src/my cart.js"']);
});

test("attaches text redacted and images whole, and leaves other @words alone", async (context) => {
  const files = { "a.txt": "key hunter2hunter2hunter2\n", "b.png": PNG, "c.txt": "closed" };
  const flags = ["--deny", "read_file:c.txt"];
  const term = await terminal(context, { files, flags, env: { SHOP_TOKEN: "hunter2hunter2hunter2" } });
  const line = "see @a.txt, @b.png and @c.txt for @Override";
  await term.run(line, /c.txt is not attached: permission denied.*done/s);
  expect(term.prompts()).toEqual([
    "The user attached a.txt:\n1| key [redacted:SHOP_TOKEN]",
    [
      { type: "text", text: line },
      { type: "image_url", image_url: { url: `data:image/png;base64,${PNG.toString("base64")}` } },
    ],
  ]);
});

test("runs a !command unasked, and tells the model with the next prompt", async (context) => {
  const term = await terminal(context, { flags: ["--permission", "ask"] });
  await term.run("!touch made; seq 20", /│ 1\n.*│ 20/s);
  expect([term.space.has("made"), term.model.requests]).toEqual([true, []]);
  await term.run("/etc/hosts is a path", "done");
  const [note, prompt] = term.prompts();
  expect(note).toMatch(/^The user ran a command:\n\$ touch made; seq 20\n1\n2\n/);
  expect(prompt).toBe("/etc/hosts is a path");
});

test("a message typed during a turn steers its next round, and a command waits for the end", async (context) => {
  const term = await terminal(context, { script: [calling("bash", { command: WAITING }), "steered"] });
  term.enter("start");
  await term.sees("│ part2");
  term.enter("/context");
  await term.sees("tokens are in use");
  term.enter("use tabs");
  term.enter("/thinking low");
  await term.sees("queued: use tabs\n  ↳ queued: /thinking low");
  term.space.put({ go: "" });
  await term.sees(/│ part2\n\n› use tabs\n\n {2}steered\n\n› \/thinking low\n\n {2}Thinking is low/);
  expect(term.model.requests.map(({ messages }) => messages.at(-1).content)).toEqual(["start", "use tabs"]);
  expect(term.model.results()).toEqual([expect.stringMatching(/^part2\n?$/)]);
});

test("a queued message goes back to the draft on Up or when the turn is ended, and is not sent", async (context) => {
  const held = heldReply();
  const term = await terminal(context, { script: [held.reply] });
  term.enter("start");
  await held.write("Well now");
  await term.sees("Well now");
  term.enter("second");
  await term.sees("queued: second");
  term.press("Up");
  await term.sees("Esc to stop\n\n› second");
  term.enter(" thought");
  await term.sees("queued: second thought");
  term.press("Escape");
  await term.sees("The turn was cancelled.\n\n› second thought\n");
  term.press("C-c");
  await term.run("other", "done");
  expect(term.prompts()).toEqual(["start", "other"]);
});
