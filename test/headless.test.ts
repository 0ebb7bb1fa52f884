import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { BIN, cli, launch } from "./support/cli.js";
import { commandLine, referenceServer } from "./support/mcp.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";

const WRITE = calling("write", { path: "f", content: "x" });
const userTexts = (model) =>
  model.requests
    .at(-1)
    .messages.filter(({ role }) => role === "user")
    .map(({ content }) => content);

describe("stdin with jsonl", () => {
  const FLAGS = ["-p", "Go.", "--output", "jsonl", "--permission", "ask"];

  /** Keeps stdin open, and writes the next of `answers` at each question. */
  function drive(space, model, answers) {
    const run = launch(space, [...FLAGS, ...model.flags], { stdin: "pipe" });
    let answered = 0;
    run.child.stdout.on("data", () => {
      for (; answered < run.output.stdout.split('"type":"ask"').length - 1; answered++)
        answered < answers.length ? run.child.stdin.write(answers[answered]) : run.child.stdin.end();
    });
    return run;
  }

  test("what is piped in joins the prompt, and approves nothing", async () => {
    const [space, model] = [scratch(), await scriptedModel([WRITE])];
    await cli(space, [...FLAGS, ...model.flags], { input: "yes\n+added\n" });
    expect([userTexts(model), space.has("f")]).toEqual([["Go.\n\nyes\n+added"], false]);
  });

  test("a line that comes after a question answers it, until stdin ends", async () => {
    const question = calling("ask", { question: "Which?", options: ["red", "blue"] });
    const model = await scriptedModel([question, WRITE, question]);
    const { code, stdout } = await drive(scratch(), model, ["2\r\n\r\n", '{"answer":"once"}\n']).done;
    expect(model.results()).toEqual([
      "The user answered: blue",
      "Wrote 1 byte to f.",
      expect.stringMatching(/^Nobody is there/),
    ]);
    expect(JSON.parse(stdout.split("\n").find((line) => line.includes('"type":"ask"')))).toEqual({
      type: "ask",
      id: expect.any(String),
      question: "Which?",
      options: ["red", "blue"],
    });
    expect([code, model.advertised().includes("ask")]).toEqual([0, true]);
  });

  test("a slow producer's text reaches the model, and its later lines approve nothing", async () => {
    const space = scratch();
    const slow = calling("bash", { command: "sleep 0.3" });
    const model = await scriptedModel([() => run.child.stdin.write("late diff\n") && slow, WRITE, slow]);
    const run = drive(space, { flags: [...model.flags, "--allow", "bash"] }, ['yes\n{"answer": false}\n']);
    expect((await run.done).code).toBe(0);
    expect([userTexts(model), space.has("f")]).toEqual([["Go.", "late diff", "yes"], false]);
  });
});

test("json is the turn's end alone, with what was denied and changed", async () => {
  const space = scratch({ old: "x" });
  space.configure('[[hooks]]\non = "before_tool"\ntool = "list_files"\ncommand = "echo not now; exit 2"');
  const command = calling("bash", { command: "rm old; touch new brief" });
  const model = await scriptedModel([
    command,
    calling("bash", { command: "rm brief" }),
    calling("calculator", { expression: "1" }),
    calling("list_files"),
    "ok",
  ]);
  const { code, stdout, stderr } = await cli(space, [
    "-p",
    "Go.",
    "--output",
    "json",
    "--deny",
    "calculator",
    ...model.flags,
  ]);
  const end = JSON.parse(stdout);
  expect([code, end.answer, end.denied, end.changed.sort()]).toEqual([0, "ok", 2, ["new", "old"]]);
  expect(stderr).toMatch(
    /denied calculator: a rule denies this tool\n.*denied list_files: .*blocked the call: not now/,
  );
  const again = await cli(space, ["-p", "More.", "--output", "json", "--resume", end.session, ...model.flags]);
  expect(JSON.parse(again.stdout)).toMatchObject({ session: end.session, denied: 0, changed: [] });
});

test("a closed stdout ends the turn", async () => {
  const space = scratch();
  const model = await scriptedModel((_, round) => calling("bash", { command: `sleep 0.1; touch ${round}` }));
  const line = `"${process.execPath}" "${BIN}" -p Go --output jsonl ${model.flags.join(" ")} | head -n 1 >/dev/null`;
  const { stderr } = spawn("sh", ["-c", line], { cwd: space.cwd, env: space.env, stdio: ["ignore", "ignore", "pipe"] });
  expect(await text(stderr)).toBe("handloom: stdout was closed, so the turn was ended.\n");
  expect(model.requests.length).toBeLessThan(4);
});

test.for(["text", "json"])("a closed stdout ends a %s turn, which has written nothing yet", async (output) => {
  const space = scratch();
  const model = await scriptedModel(() => calling("bash", { command: "sleep 20" }));
  const args = ["-p", "Go", "--output", output, ...model.flags];
  const line = `"${process.execPath}" "${BIN}" ${args.join(" ")} | true`;
  const piped = spawn("sh", ["-c", line], { cwd: space.cwd, env: space.env, stdio: ["ignore", "ignore", "pipe"] });
  const { child, done } = launch(space, args);
  child.stdout.destroy();
  const stderr = "handloom: stdout was closed, so the turn was ended.\n";
  expect([await text(piped.stderr), await done]).toMatchObject([stderr, { code: 1, stderr }]);
});

describe("a pipe that is silent at first", () => {
  test.runIf(process.platform === "linux")("is waited for, if a program writes to it", async () => {
    const [space, model] = [scratch(), await scriptedModel()];
    const waiting = "until grep -qs Waiting log; do sleep 0.1; done";
    const line = `{ ${waiting}; echo late; } | "${process.execPath}" "${BIN}" -p Go ${model.flags.join(" ")} 2>log`;
    const { stdout } = spawn("sh", ["-c", line], { cwd: space.cwd, env: space.env });
    expect([await text(stdout), userTexts(model)]).toEqual(["done\n", ["Go\n\nlate"]]);
  });

  test("still reaches the model, if the parent writes to it during the turn", async () => {
    const model = await scriptedModel((_, round) => {
      if (round > 0) return "done";
      child.stdin.end("late\n");
      return calling("bash", { command: "sleep 0.5" });
    });
    const { child, done } = launch(scratch(), ["-p", "Go", ...model.flags], { stdin: "pipe" });
    expect([(await done).code, userTexts(model).at(-1)]).toEqual([0, expect.stringContaining("late")]);
  });
});

test("an answer that nobody could read is a failure", async () => {
  const { child, done } = launch(scratch(), ["-p", "Go.", ...(await scriptedModel()).flags]);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 1, stderr: expect.stringMatching(/^handloom: stdout was closed/) });
});

test("an MCP server's prompt is sent as a command, and the server's end is no warning", async () => {
  const mcpServers = { all: commandLine(referenceServer("everything")) };
  const [space, model] = [scratch({ ".mcp.json": JSON.stringify({ mcpServers }) }), await scriptedModel()];
  const { code, stderr } = await cli(space, ["--trust", "-p", "/all:args-prompt Paris", ...model.flags]);
  expect([code, stderr, userTexts(model).at(-1)]).toEqual([0, "", "What's weather in Paris?"]);
});

describe("--schema", () => {
  const SCHEMA = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
  async function run(replies, file = `\uFEFF${JSON.stringify(SCHEMA)}\r\n`, ...flags) {
    const model = await scriptedModel(replies);
    const result = await cli(scratch({ "s.json": file }), [
      "-p",
      "Count.",
      "--schema",
      "s.json",
      ...flags,
      ...model.flags,
    ]);
    return { ...result, model };
  }

  test("sends a miss back, and prints the JSON alone", async () => {
    const { code, stdout, model } = await run([
      calling("list_files"),
      '{"count": "many"}',
      '```json\n{"count": 3}\n```',
    ]);
    expect([code, stdout]).toEqual([0, '{"count": 3}\n']);
    expect(userTexts(model)).toEqual([
      expect.stringContaining('"count"'),
      "Count.",
      expect.stringContaining("count must be integer"),
    ]);
    expect(model.requests.map(({ response_format }) => response_format?.type)).toEqual([
      undefined,
      undefined,
      "json_schema",
    ]);
  });

  test("gives the value in json output", async () => {
    const { stdout } = await run(['{"count": 3}'], undefined, "--output", "json");
    expect(JSON.parse(stdout)).toMatchObject({ answer: '{"count": 3}', value: { count: 3 } });
  });

  test("keeps every digit of a long integer", async () => {
    const { stdout } = await run(['{"count": 1234567890123456789}'], undefined, "--output", "json");
    expect(stdout).toContain('"value":{"count":1234567890123456789}');
  });

  test("fails, with nothing on stdout, when no answer fits", async () => {
    expect(await run(["three", "{}", "{}"])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("count is missing"),
    });
  });

  test.each([
    ["broken JSON", "{", /cannot use s\.json/],
    ["an unknown type", '{"type": "strng"}', /not a valid JSON Schema/],
    ["an example in place of a schema", '{"count": 3}', /not an example/],
  ])("refuses %s before it asks the model", async (_, file, message) => {
    const { code, stderr, model } = await run([], file);
    expect([code, stderr, model.requests]).toEqual([2, expect.stringMatching(message), []]);
  });
});
