import { spawnSync } from "node:child_process";
import { expect, test, vi } from "vitest";
import { launch } from "../../../test/support/cli.js";
import { commandLine, ODD_SERVER, oddServer, referenceServer, slashMcp } from "../../../test/support/mcp.js";
import { scratch } from "../../../test/support/scratch.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openSession } from "../../runtime/session.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const SILENT = commandLine([process.execPath, "-e", "setInterval(() => {}, 1000)"]);

const eventually = (check) => vi.waitFor(check, { timeout: 10_000 });
const isRunning = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "state=", "-p", pid]).stdout.toString());
const pidsIn = (space) => space.read("pids").trim().split("\n");

async function withServers(mcpServers, { files = {}, ...options } = {}) {
  const ws = await workspace({ files: { "odd.cjs": ODD_SERVER, ...files }, mcpServers, ...options });
  async function ready() {
    const warnings = [];
    await ws.runtime.start(({ text }) => warnings.push(text));
    return warnings.sort();
  }
  return { ...ws, ready, tools: () => ws.runtime.registry.list().filter(({ label }) => label) };
}

async function runTurn(runtime) {
  const session = await openSession(runtime);
  for await (const event of session.run("go")) expect(event.error).toBeUndefined();
  await session.close();
}

test("server-filesystem's tools pass the pipeline: rules, redaction and undo", async () => {
  const ws = await withServers(
    { disk: commandLine(referenceServer("filesystem", ".")) },
    { files: { a: "one", key: "s3cr3t-value-123" }, env: { MY_TOKEN: "s3cr3t-value-123" }, deny: ["disk.move_*"] },
  );
  expect(await ws.call("disk__read_text_file", { path: "key" })).toEqual({ ok: true, text: "[redacted:MY_TOKEN]" });
  expect(await ws.text("disk__move_file", { source: "a", destination: "b" })).toMatch(/^permission denied/);
  expect((await ws.call("disk.read_text_file", { path: "absent" })).ok).toBe(false);
  await ws.call("disk.write_file", { path: "a", content: "two" });
  expect(ws.read("a")).toBe("two");
  await ws.call("snapshots", { action: "undo" });
  expect(ws.read("a")).toBe("one");

  ws.runtime.setMode("read-only");
  expect(await ws.text("disk__read_text_file", { path: "a" })).toMatch(/^permission denied/);
});

test("other agents' spelling of a tool's name holds in calls and in rules", async () => {
  const disk = commandLine(referenceServer("filesystem", "."));
  const ws = await withServers({ disk }, { files: { a: "one" }, deny: ["mcp__disk__write_file"] });
  expect(await ws.text("mcp__disk__read_text_file", { path: "a" })).toBe("one");
  expect(await ws.text("disk__write_file", { path: "a", content: "two" })).toMatch(/^permission denied/);
});

test("tools are deferred, and memoized only where the settings say so", async () => {
  const hinted = { name: "count", inputSchema: {}, annotations: { idempotentHint: true, readOnlyHint: true } };
  const twice = (name) => [calling(name), calling(name)];
  const model = await scriptedModel([...twice("a__count"), ...twice("b__count"), ...twice("c__count")]);
  const servers = {
    a: oddServer([hinted]),
    b: oddServer([hinted], { idempotent: ["count"] }),
    c: oddServer([hinted], { idempotent: true }),
  };
  await runTurn((await withServers(servers, model.options)).runtime);
  expect(model.results()).toEqual(["call 1", "call 2", "call 1", "call 1", "call 1", "call 1"]);
  expect(model.advertised().filter((name) => name.includes("__"))).toEqual([]);
});

test("odd names become safe, unique and stable, and lead back", async () => {
  const names = ["a.b", "a_b", "x".repeat(70), "b__c"];
  const filter = { name: "find", inputSchema: { properties: { $filter: { type: "string" } }, required: ["$filter"] } };
  const ws = await withServers({ s: oddServer([...names, filter]), s__b: oddServer(["c"]) });
  await ws.ready();
  const safe = ws.tools().map(({ name }) => name);
  expect(new Set(safe).size).toBe(6);
  for (const name of safe) expect(name).toMatch(/^[\w-]{1,64}$/);
  for (const [index, name] of names.entries()) expect(await ws.text(safe[index])).toBe(`${name} {}`);
  expect(await ws.text(safe[5])).toBe("c {}");
  const [key] = ws.tools()[4].parameters.required;
  expect(await ws.text("s.find", { [key]: "x" })).toBe('find {"$filter":"x"}');

  const alone = await withServers({ s: oddServer(["a.b"]) });
  await alone.ready();
  expect(alone.tools()[0].name).toBe(safe[0]);
});

test("a cursor that repeats ends the list, and only an unusable tool is dropped", async () => {
  const pages = {
    "": {
      tools: [
        { name: "a", inputSchema: {} },
        { name: "bad", inputSchema: { type: "string" } },
      ],
      nextCursor: "2",
    },
    2: { tools: [{ name: "a" }, { name: "b" }], nextCursor: "2" },
  };
  const ws = await withServers({ s: oddServer(pages), few: oddServer(["a", "b"], { tools: ["b", "typo"] }) });
  expect(await ws.ready()).toEqual([
    "MCP server few: It has no tool named typo.",
    "MCP server s: bad is left out, because its input is not an object.",
  ]);
  expect(ws.tools().map(({ name }) => name)).toEqual(["s__a", "s__b", "few__b"]);
});

test("images stay images beside structured content, and other bytes become files", async () => {
  const ws = await withServers({ s: oddServer(["give"]) });
  const content = [
    { type: "text", text: "a dot" },
    { type: "image", mimeType: "image/jpeg", data: PNG },
    { type: "audio", mimeType: "audio/wav", data: "AAAA" },
  ];
  const { text, images } = await ws.callFully("s.give", { content, structuredContent: { dots: 1 } });
  expect(images).toEqual([{ mediaType: "image/png", data: PNG }]);
  expect(text.replace(/(?<=saved as )\S+\//g, "")).toBe(
    'a dot\n[image/png, 70 bytes, saved as result.png]\n[audio/wav, 3 bytes, saved as result.wav]\n{"dots":1}',
  );
  expect(await ws.text("s.give", { content: [], structuredContent: { dots: 1 } })).toBe('{"dots":1}');
});

test("a changed list, a cancelled call and a malformed answer all keep the connection", async () => {
  const ws = await withServers({ s: oddServer(["grow", "hang", "give"]) });
  await ws.call("s.grow");
  await eventually(async () => expect(await ws.text("s.grown")).toBe("grown {}"));

  const stop = new AbortController();
  const hanging = ws.call("s.hang", {}, { signal: stop.signal });
  await eventually(() => expect(ws.has("hanging")).toBe(true));
  stop.abort();
  expect(await hanging).toEqual({ ok: false, text: "Cancelled by the user." });
  await eventually(() => expect(ws.has("cancelled")).toBe(true));

  expect((await ws.call("s.give", { content: "not a list" })).ok).toBe(false);
  expect(await ws.text("s.grown")).toBe("grown {}");
  expect(pidsIn(ws)).toHaveLength(1);
});

test("a server that dies is reported, and the next call starts it again", async () => {
  const ws = await withServers({ s: oddServer(["die", "count"]) });
  const fault = "It closed the connection. The end of its stderr:\nA banner on stderr\nout of cheese";
  expect(await ws.call("s.die")).toEqual({
    ok: false,
    text: `The MCP server s went away; the next call reconnects. ${fault}`,
  });
  expect(await slashMcp(ws.runtime)).toBe(`s: failed. ${fault.replaceAll("\n", "\n  ")}`);
  expect(await ws.text("s.count")).toBe("call 1");
  expect(await slashMcp(ws.runtime, "reconnect s")).toBe("s: connected, 2 tools");
  expect(pidsIn(ws).map(isRunning)).toEqual([false, false, true]);
});

test("slow and broken servers hold up neither a turn nor the others", async () => {
  const model = await scriptedModel();
  const waiting = await withServers({ slow: { ...SILENT, timeout: "1h" } }, model.options);
  await runTurn(waiting.runtime);
  expect(await slashMcp(waiting.runtime)).toBe("slow: connecting");

  const ws = await withServers({
    slow: { ...SILENT, timeout: "100ms" },
    absent: { command: "/no/such-program" },
    empty: {},
    ftp: { url: "ftp://127.0.0.1/" },
    off: { ...SILENT, enabled: false },
    good: oddServer(["count"]),
  });
  expect(await ws.ready()).toEqual([
    "MCP server absent: /no/such-program was not found. Install it, or give its whole path.",
    "MCP server empty: Give it either a command or a url.",
    "MCP server ftp: Its url must be an http(s) address.",
    "MCP server slow: It is still connecting. Raise its timeout to wait longer.",
  ]);
  expect(await slashMcp(ws.runtime, "tools good")).toBe("good: connected, 1 tool\n  good.count  count");
  expect(await slashMcp(ws.runtime, "reconnect off")).toBe("off: disabled");
});

test("a server starts only when needed, and gets its own variables but no key", async () => {
  const env = { OPENAI_API_KEY: "model-key-123456", OTHER: "1" };
  const ws = await withServers({ s: oddServer(["env"], { env: { OWN: "yes" } }) }, { env });
  await ws.call("list_files");
  expect(await slashMcp(ws.runtime)).toBe("s: not started");
  const given = JSON.parse(await ws.text("s.env"));
  expect(given).toMatchObject({ OWN: "yes", HOME: ws.home });
  expect(Object.keys(given).filter((name) => name in env)).toEqual([]);
});

test.each(["SIGTERM", "SIGKILL"])("a stubborn server prints nothing, and is gone after %s", async (signal) => {
  const stubborn = `process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); ${ODD_SERVER}`;
  const { command, args } = oddServer(["hang"]);
  const wrapped = commandLine(["sh", "-c", '"$@"; true', "sh", command, ...args]);
  const space = scratch({
    "odd.cjs": stubborn,
    ".mcp.json": JSON.stringify({ mcpServers: { s: { ...wrapped, sandbox: false } } }),
  });
  const { child, done } = launch(space, ["call", "s.hang", "--trust"]);
  await eventually(() => expect(space.has("hanging")).toBe(true));
  expect(pidsIn(space).map(isRunning)).toEqual([true]);
  child.kill(signal);
  expect((await done).stderr).toBe("");
  await eventually(() => expect(pidsIn(space).map(isRunning)).toEqual([false]));
});
