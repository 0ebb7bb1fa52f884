import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { inline, loadFiles, manifest, respond, workflowFiles } from "../../../test/support/workflows.js";
import { allKinds } from "../kinds/index.js";
import { publishedSchema } from "./resource-schema.js";

const names = (definitions) => definitions.map(({ name }) => name);
const withResource = (text) => ({ ...workflowFiles("w", { out: respond(1) }), "w/resources/out.yaml": text });
const greeter = manifest("Component", { name: "greeter" }, { resources: inline({ hello: respond("hi") }) });

function archive(entries) {
  const blocks = entries.flatMap(({ text = "", ...fields }) => {
    const header = new Header({ type: "File", mode: 0o644, size: text.length, ...fields });
    header.encode();
    return [header.block, Buffer.from(text.padEnd(Math.ceil(text.length / 512) * 512, "\0"))];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

test("a folder is searched at any depth, and a broken workflow stops no other", async () => {
  const { catalog, faults } = await loadFiles({
    ...workflowFiles("a", { out: respond(1) }),
    ...workflowFiles("broken", { ping: respond(1, ["pong"]), pong: respond(2, ["ping"]) }),
    ...workflowFiles("deep/er/b", { out: respond(1, ["hello"]) }),
    ...workflowFiles("node_modules/c", { out: respond(1) }),
    "a/components/greeter/component.yaml": greeter,
    "deep/er/b/components/greeter.komponent": archive([{ path: "./component.yaml", text: greeter }]),
  });
  expect([names(catalog.workflows), names(catalog.components.map(({ component }) => component))]).toEqual([
    ["a", "b"],
    ["greeter"],
  ]);
  expect(faults).toEqual([
    "fatal broken/resources/pong.yaml:2 These resources form a cycle: ping → pong → ping. Remove one requirement.",
  ]);
});

test("every fault is told, with its file, its line and what to do", async () => {
  const { faults } = await loadFiles({
    ...workflowFiles("w", { out: respond(1) }),
    "w/resources/a.yaml": "actionId: a\nrequires: b\nonError:\n  action: go\nbefor: []\n",
    "w/resources/b.yaml": "actionId: b\nrequires:\n  - a\n  - outt\ntelephony: {}\nafter:\n  - uper('a')\n",
    "w/resources/c.yaml": "actionId: b\napiResponse: {}\n",
    "w/resources/d.yaml": "actionId: d\napiResponse:\n  response: {{ q }}\n",
    "w/resources/e.yaml": "actionId: e\nactionId: f\n",
    "w/resources/f.yaml": "actionId: f\nbotReply: {text: a, timeout: soon}\nagent: {name: a}\nloop:\n  every: often\n",
    "w/resources/g.yaml.j2": "actionId: g\n{% if %}\n",
  });
  expect(faults.map((fault) => fault.replace("w/resources/", ""))).toEqual([
    "fatal a.yaml:2 requires is of type string. Make it a list, as in [a, b].",
    'fatal a.yaml:4 onError.action cannot be "go". Use fail or retry or continue.',
    "warning a.yaml:5 Unknown key befor is ignored. Did you mean before?",
    "fatal b.yaml:4 There is no resource outt. Did you mean out?",
    "warning b.yaml:5 Handloom has no telephony resources. Do this step with another kind.",
    "error b.yaml:7 Unknown function uper. Did you mean upper? (at column 1 of `uper('a')`)",
    "fatal c.yaml:1 The actionId b is also used in b.yaml. Rename one.",
    'fatal d.yaml:3 YAML reads a bare {{ }} as a map. Put it in quotes: "{{ … }}".',
    "fatal e.yaml:2 The key actionId appears twice. Remove one.",
    "fatal f.yaml:2 agent and botReply are two actions. Move one to before, after or another resource.",
    "fatal f.yaml:5 often is not a duration. Write one such as 30s or 1h30m, up to 596h.",
    expect.stringMatching(/^fatal g.yaml.j2:2 Jinja2: syntax error/),
  ]);
});

test("a BOM, CRLF, empty keys and bare numbers change nothing", async () => {
  const text = "\uFEFFactionId: out\r\nrequires:\r\nname: 1.0\r\napiResponse:\r\n  response: |\r\n    a\r\n    b\r\n";
  const { run, faults } = await loadFiles(withResource(text));
  expect([faults, (await run()).data]).toEqual([[], "a\nb\n"]);
});

test("Jinja2 sees the environment, and leaves the run's blocks alone", async () => {
  const text = `actionId: out\napiResponse:\n{% if env.WHO %}\n  response: "{{ env.WHO | upper }} {{ get('q') }}"\n{% endif %}\n`;
  const { run } = await loadFiles(withResource(text), { env: { WHO: "ada" } });
  expect((await run({ q: "hi" })).data).toBe("ADA hi");
});

test("a Jinja2 tag does not empty the blocks that only a run can fill", async () => {
  const own = "{% set s = '!' %}{% for n in [7] %}{{ loop.index }}{{ n }}{{ s }}{% endfor %}{{ env.ABSENT }}";
  const text = `{# a note #}\nactionId: out\napiResponse:\n  response: "{{ q }} {{ input.q }} {{ upper(get('q')) }} ${own}"\n`;
  const { run } = await loadFiles(withResource(text));
  expect((await run({ q: "hi" })).data).toBe("hi hi HI 17!");
});

test("a component's validations and onError are flagged, since a call does not apply them", async () => {
  const hello = { validations: { check: ["false"] }, ...respond("hi") };
  const { faults } = await loadFiles({
    "component.yaml": manifest("Component", { name: "c" }, { resources: inline({ hello }) }),
  });
  expect(faults).toEqual([
    "warning component.yaml:7 A call of this component ignores validations. Put that on the resource that calls it.",
  ]);
});

test.each([
  ["apiResponse: {}\n---\nactionId: b", /^fatal .*:3 A second YAML document/],
  [`botReply: {text: "Hi {{ get('who') }"}`, /^warning .*:2 A {{ is taken as text/m],
  [`botReply: {text: "{{ first.data }}"}`, /^warning .*:1 out reads first but does not wait for it/m],
  [`requires: [second]\nbotReply: {text: "{{ first.data }} {{ get('out') }}"}`, /^$/],
])("the slip in %j is told", async (text, told) => {
  const files = workflowFiles("w", { first: respond(1), second: respond(2, ["first"]), out: respond(3) });
  const { faults } = await loadFiles({ ...files, "w/resources/out.yaml": `actionId: out\n${text}\n` });
  expect(faults.join("\n")).toMatch(told);
});

const levels = (line) =>
  ["a0: &a0 {k: x}", ...Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} ${line(`*a${i}`)}`)].join("\n");

test.each([
  ["an alias bomb", levels((alias) => `[${alias}, ${alias}]`), "aliases cannot be expanded"],
  ["a merge bomb", levels((alias) => `{<<: [${alias}, ${alias}]}`), "aliases cannot be expanded"],
  ["an alias inside itself", "a: &a [*a]", "aliases cannot be expanded"],
  ["deep nesting", "[".repeat(500_000), "nests more than 100"],
  ["a huge file", "#".repeat(2_000_001), "over 2 MB"],
  ["UTF-16", Buffer.from("a: 1", "utf16le"), "Save it as UTF-8"],
  [
    "an endless template",
    "{% for a in range(9999) %}{% for b in range(9999) %}{{ b }}{% endfor %}{% endfor %}",
    "over 1 million steps",
  ],
])("%s is refused", async (_, text, message) => {
  const { catalog, faults } = await loadFiles(withResource(text));
  expect([catalog.workflows, faults[0]]).toEqual([[], expect.stringContaining(message)]);
});

test.each(
  [
    [archive([{ path: "a/../../out.txt" }]), "leads outside its folder"],
    [archive([{ path: "link", type: "SymbolicLink", linkpath: ".." }]), "is a link"],
    [archive([{ path: "big", size: 2e8 }]), "more than 100 MB"],
    [gzipSync(Buffer.alloc(100_000_001), { level: 1 }), "more than 100 MB"],
    [archive([{ path: "cut", size: 99_999 }]), "Truncated"],
    [Buffer.from("text"), "not a whole gzipped tar"],
  ].map(([bytes, message]) => ({ bytes, message })),
)("an archive is refused with nothing written: $message", async ({ bytes, message }) => {
  const { faults, box } = await loadFiles({ "a.kdeps": bytes }, { path: "a.kdeps" });
  expect([faults, box.has(`${box.home}/.handloom/archives`)]).toEqual([[expect.stringContaining(message)], false]);
});

test("connections come from config.yaml, its section for the workflow, variables, and our own settings", async () => {
  const config = `
llm: {backend: openai, openai_api_key: dummy, models: [a, {model: b}]}
sql_connections: {main: {connection: old}, ours: {connection: old}}
http_connections: {api: {auth: {type: bearer, token: old}}}
agents: {w: {sql_connections: {main: {connection: section}}}}`;
  const files = {
    ...workflowFiles("w", { out: respond(1) }),
    "c.yaml": config,
    "../home/.handloom/config.toml": '[connections.sql.ours]\nurl = "toml"',
  };
  const { catalog } = await loadFiles(files, {
    env: { KDEPS_CONFIG_PATH: "c.yaml", KDEPS_HTTP_CONNECTIONS_API_AUTH_TOKEN: "new" },
  });
  const { sql, http, llm } = catalog.workflows[0].config;
  expect([Object.fromEntries(sql), http.get("api").auth, llm]).toEqual([
    { main: { url: "section" }, ours: { url: "toml" } },
    { type: "bearer", token: "new" },
    { backend: "openai", apiKey: "dummy", models: ["a", "b"] },
  ]);
});

test("the published schema is current", async () => {
  const formatted = execFileSync("node_modules/.bin/biome", ["format", "--stdin-file-path=schema.json"], {
    input: publishedSchema(allKinds(await (await workspace()).runtime.kinds())),
    encoding: "utf8",
  });
  await expect(formatted).toMatchFileSnapshot("../../../schema/kdeps-v1.schema.json");
});
