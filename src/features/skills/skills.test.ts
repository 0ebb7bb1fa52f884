import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { team } from "../../../test/support/team.js";

const skill = (fields, body = "Body.") => `---\n${fields}\n---\n${body}\n`;

async function firstRequest(files, options = {}) {
  const t = await team({ Hi: [] }, { files, ...options });
  await t.run("Hi");
  return { ...t, system: t.model.requests[0].messages[0].content, canLoad: t.toolsOf("Hi").includes("load_skill") };
}

test("lists skills by description, and loads one with the way to its other files", async () => {
  const folder = "../home/.handloom/skills/tides";
  const t = await firstRequest({
    [`${folder}/skill.md`]: `\uFEFF${skill("description: >\n  Reads tide\n  tables", "See table.txt.")}`.replaceAll(
      "\n",
      "\r\n",
    ),
    [`${folder}/table.txt`]: "06:12",
    ".claude/skills/deploy/SKILL.md": skill("description: Ships\ndisable-model-invocation: true"),
  });
  expect([t.system.split("call load_skill first:\n")[1], t.canLoad]).toEqual(["- tides: Reads tide tables", true]);
  expect(await t.text("Skill", { skill: "Tides" })).toBe(
    `Follow the skill tides. Paths in it are relative to ${t.path(folder)}.\n\nSee table.txt.`,
  );
  expect(await t.text("read_file", { file_path: t.path(`${folder}/table.txt`) })).toContain("06:12");
  expect(await t.text("load_skill", { name: "deploy" })).toBe(
    "There is no skill named deploy.\n- tides: Reads tide tables",
  );
});

test.each([
  ["no skills", {}, {}],
  ["the lean set", { ".agents/skills/a/SKILL.md": "A" }, { toolSet: "lean" }],
])("says nothing of skills with %s", async (_, files, options) => {
  const { system, canLoad } = await firstRequest(files, options);
  expect([system.includes("load_skill"), canLoad]).toEqual([false, false]);
});

test("keeps a long list within its size, with every name in it", async () => {
  const names = Array.from({ length: 60 }, (_, index) => `skill-${index}`);
  const files = names.map((name) => [`.agents/skills/${name}/SKILL.md`, skill(`description: ${"word ".repeat(200)}`)]);
  const list = (await firstRequest(Object.fromEntries(files))).system.split("first:\n")[1];
  expect(list.length).toBeLessThanOrEqual(4000);
  expect(list.match(/skill-\d+/g).sort()).toEqual(names.sort());
});

test.each([
  ["Greet $ARGUMENTS twice.", "Greet $& Ann twice."],
  ["Greet $ARGUMENTS[1].", "Greet $ARGUMENTS[1].\n\n$& Ann"],
  ["Greet.", "Greet.\n\n$& Ann"],
])("the command sends %j with its arguments, and warns of a faulty skill", async (body, expected) => {
  const files = { ".agents/skills/greet/SKILL.md": skill("name: greet", body), ".agents/skills/bad/SKILL.md": "---\n" };
  const t = await team({}, { files });
  const { stderr } = await cli(t, ["-p", "/greet $& Ann", ...t.model.flags]);
  expect(t.model.requests[0].messages.at(-1).content.split("/greet.\n\n")[1]).toBe(expected);
  expect(stderr).toContain(".agents/skills/bad/SKILL.md is ignored");
});

test("a list with no room for every name counts the rest", async () => {
  const files = Array.from({ length: 50 }, (_, index) => [
    `.agents/skills/${"s".repeat(96)}${index + 10}/SKILL.md`,
    skill("description: a"),
  ]);
  expect((await firstRequest(Object.fromEntries(files))).system).toMatch(/s49 and 10 others$/m);
});
