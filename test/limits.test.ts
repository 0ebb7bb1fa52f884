// Input past a limit in docs/limits.md, for the limits that have no test beside their source.
import { request } from "node:http";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { diffPage } from "../src/frontends/terminal/view/diff.js";
import { limitQueue } from "../src/frontends/workflow-server/limits.js";
import { diffOf } from "../src/host/files/diff.js";
import { splitFrontMatter } from "../src/host/files/front-matter.js";
import { startProxy } from "../src/host/net/guard-proxy.js";
import { findCalls } from "../src/models/text-calls/find.js";
import { cli, launch } from "./support/cli.js";
import { scratch } from "./support/scratch.js";
import { serve } from "./support/server.js";
import { workspace } from "./support/toolbox.js";

const TOO_DEEP = "The JSON nests more than 200 levels deep.";
const DEEP = `${'{"a":'.repeat(15_000)}1${"}".repeat(15_000)}`;
const LETTERS = "a".repeat(65_536);

function endless(piece = LETTERS) {
  return new Readable({
    read() {
      this.push(piece);
    },
  });
}

const event = (delta) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`;

test.each([
  ["deep arguments", "read_file", `{"file_path": "a", "x": ${DEEP}}`, TOO_DEEP],
  ["deep lists", "read_file", "[".repeat(15_000) + "]".repeat(15_000), TOO_DEEP],
  ["a glob that backtracks", "list_files", { pattern: `${"*a".repeat(20)}*b` }, "over 1 s to match one path"],
  ["a long glob", "list_files", { pattern: "{a,".repeat(10_000) + "}".repeat(10_000) }, "may have 4096 characters"],
  ["a long query", "search_local", { query: "a".repeat(3_000_000) }, "longer than the system allows"],
  ["a long command", "bash_exec", { command: "echo a; ".repeat(400_000) }, "over 1 MiB"],
  ["a deep path", "read_file", { file_path: "a/".repeat(500_000) }, "2048 folders deep"],
  ["a deep sum", "calculator", { expression: `${"(".repeat(4000)}1${")".repeat(4000)}` }, "about 250 levels"],
  ["a deep script", "run_javascript", { code: "[".repeat(20_000) + "]".repeat(20_000) }, "about 600 levels"],
  ["many texts", "embedding_vectorize", { texts: Array(50_001).fill("a") }, "50000"],
])("a tool refuses %s", async (_, tool, args, message) => {
  const ws = await workspace({ files: { ["a".repeat(60)]: "x" } });
  expect(await ws.call(tool, args)).toEqual({ ok: false, text: expect.stringContaining(message) });
});

test("a long hunk that nearly fits everywhere is refused", async () => {
  const ws = await workspace({ seen: { a: "x\n".repeat(100_000) } });
  const patch = `--- a/a\n+++ b/a\n@@\n${" x\n".repeat(20_000)}-y\n+z\n`;
  expect(await ws.text("edit_file", { patch })).toContain("50000000 comparisons");
});

test("a glob with many wildcards still matches", async () => {
  const ws = await workspace({ files: { "src/a/my-test.ts": "", "src/a/other.ts": "" } });
  expect(await ws.text("list_files", { pattern: "**/src/**/*test*.{ts,js}" })).toBe("src/a/my-test.ts");
});

test.each([
  ["endless text", 200, () => endless(event({ content: "word ".repeat(10_000) })), "ran past 4000000 characters"],
  ["an endless line", 200, () => endless(), "sent over 200 MB"],
  ["an endless error", 400, () => endless(), "sent over 200 MB"],
  ["deep JSON", 200, () => Readable.from([`data: ${DEEP}\n\n`]), TOO_DEEP],
])("a turn ends at %s from a model", async (_, status, body, message) => {
  const url = await serve((_request, response) => body().pipe(response.writeHead(status)));
  const { code, stderr } = await cli(scratch(), ["-p", "Hello", "--base-url", url, "--model", "m"]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
});

test("the search for calls in text ends after 100 tags that open none", () => {
  const call = '<tool_call>{"name": "todo", "arguments": {}}</tool_call>';
  const callsAfter = (count) => findCalls("<tool_call> no ".repeat(count) + call, () => true, false).calls.length;
  expect([callsAfter(100), callsAfter(101)]).toEqual([1, 0]);
});

test("deep arguments in a call written as text stay text, for the pipeline to refuse", () => {
  const { calls } = findCalls(`<tool_call>{"name": "todo", "arguments": ${DEEP}}</tool_call>`, () => true, false);
  expect(calls).toEqual([{ id: "", name: "todo", arguments: DEEP }]);
});

test.each([
  ["the plain terminal", ["serve"], "A line of stdin is over 10 MB."],
  ["the MCP server", ["mcp"], "a message of over 10.5 MB"],
  ["the editors' server", ["acp"], "a message of over 33.6 MB"],
])("%s ends at an endless line", async (_, args, message) => {
  const model = ["--base-url", await serve(() => {}), "--model", "m"];
  const { child, done } = launch(scratch(), [...args, ...(args[0] === "mcp" ? [] : model)], { stdin: "pipe" });
  endless().pipe(child.stdin);
  expect(await done).toMatchObject({ code: expect.toSatisfy(Boolean), stderr: expect.stringContaining(message) });
});

test.each([
  ["memory", `{% set a = "a" %}${"{% set a = a ~ a %}".repeat(40)}`, "Jinja2 needs over 256 MiB"],
  ["output", '{% for i in range(2000) %}{{ "a" * 10000 }}{% endfor %}', "Jinja2 makes over 10 MB"],
])("Jinja2's %s is bounded, and the next file still loads", async (_, template, message) => {
  const sound = `apiVersion: kdeps.io/v1
kind: Workflow
metadata: { name: w, targetActionId: a }
resources: [{ actionId: a, apiResponse: { response: "{% if true %}hi{% endif %}" } }]`;
  const { stdout } = await cli(scratch({ "a/workflow.yaml": template, "b/workflow.yaml": sound }), ["validate", "."]);
  expect(stdout).toContain(message);
  expect(stdout).toContain("Loaded 1 workflow,");
});

test("run refuses deep input", async () => {
  expect((await cli(scratch(), ["run", ".", "--input", DEEP])).stderr).toContain(TOO_DEEP);
});

test("long front matter is refused", () => {
  expect(() => splitFrontMatter(`---\n${"key: a\n".repeat(5000)}---\n`)).toThrow("over 32000 characters");
});

test("a language server that sends an endless message is ended", async () => {
  const files = { "a.py": "a = 1\n", "server.sh": "printf 'Content-Length: 9999999999\\r\\n\\r\\n'; exec yes" };
  const ws = await workspace({ files, config: '[lsp]\nenable = true\ncommands.python = "sh server.sh"' });
  expect(await ws.text("code_hover", { symbol: "a", file_path: "a.py" })).toContain("a message of over 128 MB");
});

test.for(["endless", "announced"])("the browser's proxy hangs up on an %s upload that is too large", async (kind) => {
  const site = await serve((_request, response) => response.end());
  const reports = [];
  const proxy = await startProxy({
    admit: async () => undefined,
    env: {},
    report: (text) => reports.push(text),
    hangsUp: true,
  });
  onTestFinished(proxy.close);
  const upload = request(proxy.url, { method: "POST", path: site }).on("error", () => {});
  if (kind === "endless") endless().pipe(upload);
  else upload.setHeader("content-length", 200_000_001).flushHeaders();
  await expect.poll(() => reports, { timeout: 20_000 }).toEqual(["Blocked: An upload by plain HTTP may have 200 MB."]);
});

test("a huge diff keeps its counts, and its page says what it leaves out", () => {
  const diff = diffOf("a", "old", "line\n".repeat(2_000_000), Infinity);
  expect(diff).toMatchObject({ added: 2_000_000, removed: 1 });
  const files = ["a", "b"].map((path) => ({ ...diff, path, status: "modified" as const, notes: [] }));
  const { lines } = diffPage({ files, gaps: [], undone: [], unrecorded: [], git: false });
  expect([...lines.slice(4, 6), ...lines.slice(-5)]).toEqual([
    "    1 - old",
    "    1 + line",
    "99998 + line",
    "… 1900002 more lines · a diff shows 100000",
    "",
    "b +2000000 -1",
    "The page has 100000 lines already. /diff PATH shows this file.",
  ]);
});

test("requests that come together cannot overfill the queue of runs, which is counted once a second", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const count = vi.fn(async () => 9998);
  const takePlace = limitQueue(count);
  const send = () => takePlace().catch(({ message }) => message);
  const full = expect.stringContaining("10000 runs");
  expect(await Promise.all([send(), send(), send()])).toEqual([undefined, undefined, full]);
  vi.advanceTimersByTime(1001);
  expect([await send(), count.mock.calls.length]).toEqual([undefined, 2]);
});
