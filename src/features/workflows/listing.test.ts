import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { inline, manifest, respond, workflowFiles } from "../../../test/support/workflows.js";

const NAMES = Array.from({ length: 10 }, (_, index) => `w${index}`);

async function startedOnce() {
  const space = scratch({
    ...Object.assign({}, ...NAMES.map((name) => workflowFiles(`all/${name}`, { out: respond(`${name} {{ q }}`) }))),
    "all/w0/components/c/component.yaml": manifest(
      "Component",
      { name: "c" },
      { resources: inline({ r: respond(7) }) },
    ),
    ...workflowFiles("all/odd", { out: { ...respond(1), colour: "red" } }),
  });
  const list = () => cli(space, ["tools", "all", "--json"]);
  const first = await list();
  const folder = `${space.home}/.handloom/cache/workflows`;
  return { space, list, first, kept: `${folder}/${readdirSync(folder)[0]}` };
}

test("a kept list gives the same tools and warnings, and a damaged one is made anew", async () => {
  const { list, first, kept } = await startedOnce();
  const { ino } = statSync(kept);
  expect(first.stderr).toContain("Unknown key colour");
  expect([await list(), statSync(kept).ino]).toEqual([first, ino]);
  writeFileSync(kept, "{");
  expect(await list()).toEqual(first);
});

test("an edit of the same size, a new workflow and a removed one are each noticed", async () => {
  const { space, list } = await startedOnce();
  const tools = async () => JSON.parse((await list()).stdout);
  space.put({ "all/w1/resources/out.yaml": space.read("all/w1/resources/out.yaml").replace("{{ q }}", "{{ z }}") });
  expect((await tools()).find(({ name }) => name === "w1").parameters.properties).toHaveProperty("z");
  space.put(workflowFiles("all/w2/inner", { out: respond(1) }));
  expect(await tools()).toContainEqual(expect.objectContaining({ name: "inner" }));
  rmSync(space.path("all/w3/workflow.yaml"));
  expect(await tools()).not.toContainEqual(expect.objectContaining({ name: "w3" }));
});

test("a workflow of a kept list runs as it was at the start", async () => {
  const { space } = await startedOnce();
  const command = "sed -i s/w1/edited/ all/w1/resources/out.yaml";
  const model = await scriptedModel([calling("bash_exec", { command }), calling("w1", { q: "x" }), calling("c", {})]);
  await cli(space, [...model.flags, "all", "--permission", "danger-full-access", "-p", "Go"]);
  expect(space.read("all/w1/resources/out.yaml")).toContain("edited");
  expect(model.results().slice(-2)).toEqual(["w1 x", "7"]);
});
