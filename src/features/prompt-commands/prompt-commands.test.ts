import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { interpret } from "../../runtime/runtime.js";

test.each([
  ["all of the input", "Review $ARGUMENTS with care.", "a.ts $& $1", "Review a.ts $& $1 with care."],
  ["single words", "Move $1 to $2.$3", `"my file" b`, "Move my file to b."],
  ["words from zero", "Fix $ARGUMENTS[1], then $ARGUMENTS[0].", "a b", "Fix b, then a."],
  ["$0", "From $0 to $1.", "a b", "From a to b."],
  ["no place for it", "It costs $1.50 or $20.", "Why?", "It costs $1.50 or $20.\n\nWhy?"],
  ["a mark, CRLF and front matter", "\uFEFF---\r\ndescription: Go\r\n---\r\nOne\r\n$1\r\n", "two", "One\ntwo"],
  ["a command", "Status: !`git status`", "", expect.stringMatching(/^Status: !`git status`\n\n.*run those first/)],
])("a command with %s", async (_name, text, input, prompt) => {
  const { runtime } = await workspace({ files: { ".claude/commands/go.md": text } });
  expect(await interpret(runtime, `/go ${input}`)).toEqual({ prompt });
});

test("the project's own folder wins, a subfolder is part of the name, and a bad file is named", async () => {
  const { runtime, warnings } = await workspace({
    files: {
      ".handloom/commands/review.md": "Ours.",
      ".claude/commands/review.md": "Theirs.",
      ".claude/commands/git/Sync.MD": "---\ndescription: Sync\nargument-hint: [branch]\n---\nSync it.",
      ".claude/commands/empty.md": "",
      "../home/.claude/commands/mine.md": "Mine.",
    },
  });
  const prompts = await Promise.all(["/review", "/git:sync", "/mine"].map((line) => interpret(runtime, line)));
  expect(prompts).toEqual([{ prompt: "Ours." }, { prompt: "Sync it." }, { prompt: "Mine." }]);
  expect(runtime.commands()).toContainEqual(expect.objectContaining({ description: "Sync", hint: "[branch]" }));
  expect(warnings).toEqual([".claude/commands/empty.md is ignored: it is empty."]);
});
