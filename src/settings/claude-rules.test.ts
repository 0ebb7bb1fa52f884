import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.js";
import { workspace } from "../../test/support/toolbox.js";

const denying = (...deny) => JSON.stringify({ permissions: { allow: ["Bash"], deny } });

test.each([
  ["Read(./private/**)", "read_file", { file_path: "private/a" }],
  ["Read(/private/a)", "bash_exec", { command: "cat private/a" }],
  ["Edit(private/**)", "write_file", { file_path: "private/new", content: "" }],
  ["Bash(git stash:*)", "bash_exec", { command: "true && git stash drop" }],
  ["WebFetch(domain:a.invalid)", "http_request", { url: "http://a.invalid/" }],
  ["Bash", "bash_exec", { command: "true" }],
])("%s denies %s", async (rule, tool, args) => {
  const { text } = await workspace({ files: { "private/a": "", ".claude/settings.json": denying(rule) } });
  expect(await text(tool, args)).toMatch(/^permission denied: a rule denies/);
  expect(await text("list_files", {})).not.toContain("denied");
});

test("the user's, the project's and the local file all count, from a subfolder too, and none allows anything", async () => {
  const box = scratch({
    "../home/.claude/settings.json": denying("Read(//etc/a)"),
    ".claude/settings.json": `\uFEFF${denying("Bash(b)")}\r\n`,
    ".claude/settings.local.json": denying("mcp__shop"),
    "sub/f": "",
  });
  expect((await box.settings({ cwd: box.path("sub") })).rules.toReversed()).toEqual([
    { tool: "read_file", pattern: "/etc/a", verdict: "deny" },
    { tool: "bash_exec", pattern: "b", verdict: "deny" },
    { tool: "mcp__shop", verdict: "deny" },
  ]);
});

test("a file that cannot be read stops the start", async () => {
  await expect(scratch({ ".claude/settings.json": '{"permissions": ' }).settings()).rejects.toThrow("must be JSON");
});
