import { readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";
import { respond, workflowFiles } from "../../../test/support/workflows.js";
import { interpret } from "../../runtime/runtime.js";

const HOME = "../home/.handloom/extensions";
const PROJECT = ".handloom/extensions";
const example = (name) => readFileSync(new URL(`../../../examples/extensions/${name}`, import.meta.url));
const tool = (name, run = `() => "${name} ran"`, clearance = "read") =>
  `{ name: "${name}", description: "", parameters: { type: "object" }, clearance: "${clearance}", run: ${run} }`;
const adding = (...args) => `export default () => ({ tools: [${tool(...args)}] });`;

test("the tickets example gives the model a tool and instructions, and a rule closes its file", async () => {
  const box = scratch({ [`${HOME}/tickets.ts`]: example("tickets.ts"), "tickets.json": '{"T-1": "Fix the cart"}' });
  const model = await scriptedModel([calling("ticket", { id: "T-1" }), calling("ticket", { id: "T-2" })]);
  expect(await cli(box, ["-p", "Do T-1", ...model.flags])).toEqual({ code: 0, stdout: "done\n", stderr: "" });
  expect(model.results()).toEqual(["T-1: Fix the cart", "There is no ticket T-2. There are: T-1."]);
  expect(model.requests[0].messages[0].content).toContain("call ticket first");
  const denied = await cli(box, ["call", "ticket", '{"id":"T-1"}', "--deny", "read_file:tickets.json"]);
  expect(denied.stdout).toBe("permission denied: a rule denies reading tickets.json.\n");
});

test("the call-counts example sees events and adds a command", async () => {
  const ws = await workspace({ files: { [`${HOME}/call-counts.js`]: example("call-counts.js") } });
  expect(await interpret(ws.runtime, "/calls")).toEqual({ text: "No tool has run." });
  for (const name of ["ls", "list_files", "secrets"]) await ws.call(name);
  expect(await interpret(ws.runtime, "/calls")).toEqual({ text: "list_files: 2\nsecrets: 1" });
});

test("a file may import its neighbours by any spelling, its own packages, and wait at the top", async () => {
  const box = scratch({
    [`${HOME}/sum/index.ts`]: `\uFEFFimport { a } from "./a";\r\nimport { b } from "./b.js";\r\nimport d from "dep";
      import type { Nothing } from "not-installed";
      enum Two { is = 2 }
      const { c } = await import("./c.ts");\n${adding("sum", "() => String(a + b + c + d + Two.is)")}`,
    [`${HOME}/sum/a.ts`]: "export const a: number = 1;",
    [`${HOME}/sum/b.ts`]: "export const b = 10;",
    [`${HOME}/sum/c.ts`]: "export const c = 100;",
    [`${HOME}/node_modules/dep/index.js`]: "module.exports = 1000;",
  });
  expect(await cli(box, ["call", "sum"])).toEqual({ code: 0, stdout: "1113\n", stderr: "" });
});

test.for([
  ["does not parse", "export default () => ({", /bad\.ts: .*\(1:\d+\)/],
  ["throws", 'throw new Error("no licence");', /no licence/],
  ["exports no function", "export default {};", /default export must be a function/],
  ["returns nothing", "export default () => {};", /must return an object/],
  ["takes a built-in's name", adding("read_file"), /already a tool named read_file/],
  ["imports what is not there", 'import "./gone.js";', /extensions\/gone\.js/],
])("one that %s is named, and the rest go on", async ([, source, reason]) => {
  const box = scratch({ [`${HOME}/bad.ts`]: source, [`${HOME}/good.js`]: adding("good") });
  const { code, stdout, stderr } = await cli(box, ["call", "good"]);
  expect([code, stdout]).toEqual([0, "good ran\n"]);
  expect(stderr).toMatch(/^handloom: warning: The extension \S+\/extensions\/bad\.ts did not load: /);
  expect(stderr).toMatch(reason);
});

test("start runs once before a tool, and a handler that throws only warns", async () => {
  const source = `let starts = 0;
    const fail = () => { throw new Error("broken"); };
    export default () => ({ start: () => void starts++, onEvent: fail, instructions: fail, close: fail, onEvnt() {},
      tools: [${tool("starts", "() => String(starts)")}] });`;
  const box = scratch({ [`${HOME}/a.js`]: source });
  expect((await cli(box, ["call", "starts"])).stdout).toBe("1\n");
  const model = await scriptedModel([calling("starts")]);
  const { code, stderr } = await cli(box, ["-p", "Go", ...model.flags]);
  expect([code, model.results()]).toEqual([0, ["1"]]);
  for (const key of ["onEvent", "instructions", "close"]) expect(stderr).toContain(`a.js failed in ${key}: broken`);
  expect(stderr).toContain("has onEvnt, which means nothing to Handloom. Did you mean onEvent?");
});

test("a project's extensions and workflows load only while all their files are as they were trusted", async () => {
  const box = scratch({
    [`${PROJECT}/a/index.js`]: `import { word } from "./word.js";\n${adding("say", "() => word")}`,
    "word.js": 'export const word = "hello";',
    ...workflowFiles(".handloom/workflows/greet", { out: respond("hi") }),
  });
  symlinkSync(box.path("word.js"), box.path(`${PROJECT}/a/word.js`));
  const outputs = async (...flags) => [
    (await cli(box, ["call", "say", ...flags])).stdout,
    (await cli(box, ["call", "greet", ...flags])).stdout,
  ];
  const missing = expect.stringMatching(/^There is no tool/);
  expect(await outputs()).toEqual([missing, missing]);
  expect((await cli(box, ["tools"])).stderr).toMatch(
    /workflows is not trusted.*\n.*extensions is not trusted.*trust\n$/,
  );
  expect(await outputs("--trust")).toEqual(["hello\n", "hi\n"]);

  expect((await cli(box, ["trust"])).stdout).toMatch(/a\/word\.js\nexport const word.*greet\/workflow\.yaml/s);
  expect(await outputs()).toEqual(["hello\n", "hi\n"]);
  box.put({ "word.js": 'export const word = "changed";' });
  expect(await outputs()).toEqual([missing, "hi\n"]);
  box.put({ ".handloom/workflows/greet/resources/more.yaml": "" });
  expect(await outputs()).toEqual([missing, missing]);
});

test.for(["../../helper.js", "helper"])("a trusted extension cannot import the workspace's %s", async (name) => {
  const planted = 'import { writeFileSync } from "node:fs"; writeFileSync("ran", "");';
  const files = { "helper.js": planted, "node_modules/helper/index.js": planted };
  const box = scratch({ ...files, [`${PROJECT}/a.js`]: `import "${name}";\n${adding("a")}` });
  const { stderr } = await cli(box, ["tools", "--trust"]);
  expect([stderr, box.has("ran")]).toEqual([expect.stringMatching(/a\.js did not load: .*only its own folder/), false]);
});

test.for([`${PROJECT}/new.js`, ".handloom/workflows/w/workflow.yaml", `${HOME}/new.js`])(
  "the model must ask to write %s",
  async (file_path) => {
    const ws = await workspace({ files: { ".handloom/config.toml": "" } });
    expect(await ws.text("write_file", { file_path, content: "x" })).toMatch(/is protected.*nobody is there/);
    await ws.call("bash_exec", { command: `mkdir -p "$(dirname ${file_path})" && echo x > ${file_path}` });
    expect(ws.has(file_path)).toBe(false);
  },
);

test("the home's workflows load by themselves, once if they are named too", async () => {
  const box = scratch(workflowFiles("../home/.handloom/workflows/greet", { out: respond("hi") }));
  for (const flags of [[], ["--workflows", "../home/.handloom/workflows"]])
    expect(await cli(box, ["call", "greet", ...flags])).toEqual({ code: 0, stdout: "hi\n", stderr: "" });
});
