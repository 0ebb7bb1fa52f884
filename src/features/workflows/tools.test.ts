import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { inline, manifest, respond, workflowFiles, workflowSpace } from "../../../test/support/workflows.js";

const echo = (folder) => workflowFiles(folder, { out: respond(folder) });
const component = (folder, response) => ({
  [`${folder}/components/c/component.yaml`]: manifest(
    "Component",
    { name: "c" },
    { resources: inline({ r: respond(response) }) },
  ),
});

async function loading(files) {
  const space = await workspace({ files, workflows: "." });
  const { registry } = space.runtime;
  const builtIn = (await workspace()).runtime.registry.list().map(({ name }) => name);
  const names = registry.list().flatMap(({ name }) => (builtIn.includes(name) ? [] : name));
  return { ...space, names, warnings: space.warnings.map((text) => text.replace(`${space.cwd}/`, "")) };
}

test("the schema has the request's keys with their types, and the routes", async () => {
  const validations = {
    required: ["n"],
    rules: [
      { field: "n", type: "integer", min: 1 },
      { field: "xs", type: "array" },
    ],
  };
  const out = { validations, ...respond(["get('n')", "get('q')", "request.method", "request.path"]) };
  const routes = [
    { path: "/a", methods: ["GET", "POST"] },
    { path: "/b", methods: ["GET"] },
  ];
  const space = await workflowSpace({ out }, { settings: { apiServer: { routes } } });
  expect(space.runtime.registry.find("w").tool).toMatchObject({ clearance: "exec", advertised: true, lean: true });
  expect(space.runtime.registry.find("w").tool.parameters).toEqual({
    type: "object",
    properties: {
      input: { type: "string" },
      n: { type: "integer", minimum: 1 },
      xs: { type: "array", items: {} },
      q: {},
      route: { type: "string", enum: ["/a", "/b"], description: "Default: the first" },
    },
    required: ["n"],
  });
  expect(await space.output({ n: "2", q: [1] })).toEqual([2, [1], "POST", "/a"]);
  expect(await space.output({ n: 2, route: "/b" })).toEqual([2, null, "GET", "/b"]);
});

test("input feeds the only key, unless that is given", async () => {
  const validations = { required: ["n"], rules: [{ field: "n", type: "number" }] };
  const { output } = await workflowSpace({ out: { validations, ...respond("{{ get('n') + 1 }}") } });
  expect([await output({ input: "2" }), await output({ input: "2", n: 5 })]).toEqual([3, 6]);
});

test("each resource reports its progress, and a response without success is a failure", async () => {
  const out = { requires: ["a"], apiResponse: { success: false, response: "no" } };
  const space = await workflowSpace({ a: { validations: { skip: ["true"] }, ...respond(1) }, out });
  expect(await space.call("w")).toEqual({ ok: false, text: "no" });
  expect(space.events.filter(({ type }) => type === "tool_progress").map(({ details }) => details)).toEqual([
    { resource: "a", status: "running" },
    { resource: "a", status: "skipped" },
    { resource: "out", status: "running" },
    { resource: "out", status: "done" },
  ]);
});

test("names are made safe, and a clash gets a prefix and a warning", async () => {
  const space = await loading({ ...echo("1 a.b"), ...echo("Read-File"), ...echo("x/same"), ...echo("y/same") });
  expect(space.names).toEqual(["_1_a_b", "workflow_Read-File", "same", "workflow_same"]);
  expect(await space.text("workflow_same")).toBe("y/same");
  expect(space.warnings).toEqual([
    "Read-File/workflow.yaml: the name Read-File is taken, so this workflow is the tool workflow_Read-File.",
    "y/same/workflow.yaml: the name same is taken, so this workflow is the tool workflow_same.",
  ]);
});

test("identical components are one tool, and an agency's agents are none", async () => {
  const { names } = await loading({
    ...{ ...echo("a"), ...component("a", 1), ...echo("b"), ...component("b", 1), ...echo("d"), ...component("d", 2) },
    ...{ "team/agency.yaml": manifest("Agency", { name: "team" }), ...echo("team/agents/inner") },
  });
  expect(names).toEqual(["team", "a", "b", "d", "c", "component_c"]);
});

test("a broken workflow is reported and the others load; a path with none warns", async () => {
  const { names, warnings } = await loading({ ...echo("a"), "b/workflow.yaml": "a: [" });
  expect([names, warnings]).toEqual([["a"], [expect.stringMatching(/^b\/workflow.yaml:1: error/)]]);
  expect((await loading({})).warnings).toEqual([expect.stringMatching(/gives no tools/)]);
});
