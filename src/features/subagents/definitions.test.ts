import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { findAgents } from "./definitions.js";

const CLEAN = "---\ndescription: Use when: it is #1\ntools: Read, Bash\nsteps: 3\nisolate: true\n---\nOne.\nTwo.\n";

async function found(files, before = (_space) => {}) {
  return findAgents((await workspace({ files, before })).runtime.host);
}

test.each([
  ["clean", CLEAN],
  ["with a mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["with empty lines and trailing spaces", `\n\n${CLEAN.replace(/^(---|steps.*)$/gm, "$1  \n")}`],
  ["in another letter case", CLEAN.replace("tools", "Tools").replace("isolate: true", "ISOLATE: Yes")],
  ["with no-break spaces", CLEAN.replaceAll(": ", ":\u00a0")],
  ["with a list", CLEAN.replace("Read, Bash", "\n  - Read\n  - Bash")],
  ["with other agents' keys", CLEAN.replace("steps", "maxTurns").replace("isolate: true", "isolation: worktree")],
])("reads a file that is %s", async (_, text) => {
  const agent = { name: "fixer", description: "Use when: it is #1", prompt: "One.\nTwo.", steps: 3, isolate: true };
  expect(await found({ ".ka/agents/fixer.MD": text })).toEqual({
    items: [{ ...agent, tools: ["Read", "Bash"], disallowedTools: [], isUsers: false }],
    faults: [],
  });
});

test.each([
  ["tools: []", { tools: [] }],
  ["tools: mcp__shop__buy mcp__mail", { tools: ["mcp__shop__buy", "mcp__mail"] }],
  ["tools: *", { tools: ["*"] }],
  ["argument-hint: [number] [priority]\ntools: Read", { tools: ["Read"] }],
  ["description: Use when: one\n  two", { description: "Use when: one two" }],
  ['description: "One" or two', { description: '"One" or two' }],
  [
    'description: One.\n\n<example>\nuser: "a"\n</example>\n<example>\nuser: "b"\n</example>\ntools: Read',
    { description: "One. <example>", tools: ["Read"] },
  ],
  ["tools: { write: false, read: true }", { tools: undefined, disallowedTools: ["write"] }],
  ["disallowedTools: Bash", { tools: undefined, disallowedTools: ["Bash"] }],
  ["effort: High", { thinking: "high" }],
  ["description: one\n  two", { description: "one two" }],
])("understands %j", async (fields, expected) => {
  expect((await found({ ".claude/agents/a.md": `---\n${fields}\n---` })).items).toMatchObject([expected]);
});

test.each([
  ["---\ntools: Read\nBody", "no closing --- line"],
  ["---\nname: a\ntools: [Read\n---\n", /not valid YAML .* line \d/],
  ["---\ndescription: a\n tools: Read\n---\n", "not valid YAML"],
  ["---\ndisallowedTools: Bash\ndisallowedTools: Edit\n---\n", "must be unique"],
  ["---\nsteps: many\n---\n", 'steps must be a whole number from 1, not "many"'],
  ["\n", "it is empty"],
  ["x".repeat(300_000), "larger than 256 KB"],
])("passes over a faulty file, and says why (%#)", async (text, why) => {
  expect(await found({ ".claude/agents/a.md": text })).toEqual({ items: [], faults: [expect.stringMatching(why)] });
});

test("the project's agent hides the user's, and a link to a private file is not read", async () => {
  const files = {
    ".handloom/agents/a.md": "Ours",
    "../home/.claude/agents/A.md": "Hidden",
    "../home/.handloom/agents/b.md": "Mine",
    "../home/.netrc": "private",
  };
  const { items, faults } = await found(files, (space) =>
    symlinkSync(`${space.home}/.netrc`, space.path(".handloom/agents/c.md")),
  );
  expect(items.map(({ prompt, isUsers }) => [prompt, isUsers])).toEqual([
    ["Ours", false],
    ["Mine", true],
  ]);
  expect(faults).toEqual([".handloom/agents/c.md is ignored: it links to a file that is not Markdown."]);
});

test.each([
  ["---\nallowed-tools: Read, Grep\n---", ["Read", "Grep"]],
  ["---\ntools: Read, Bash\nallowedTools: Read\n---", ["Read"]],
  ["---\ntools:\n---", []],
  ["<!-- Generated.\nDo not edit. -->\n\n---\ntools: Read\n---", ["Read"]],
])("the limit in %j holds", async (text, tools) => {
  expect((await found({ ".claude/agents/a.md": `${text}\nReview.` })).items).toMatchObject([{ tools }]);
});

test.each(["# Reviewer\n---\ntools: Read\n---", "---\ntool: Read\n---", "---\ntools-allowed: Read\n---"])(
  "%j, whose limit cannot be read, gives no agent",
  async (text) => {
    expect(await found({ ".claude/agents/a.md": text })).toEqual({
      items: [],
      faults: [expect.stringContaining("tools")],
    });
  },
);
