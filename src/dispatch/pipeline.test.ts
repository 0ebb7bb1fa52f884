import { readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { workspace } from "../../test/support/toolbox.js";
import { defineTool } from "../core/tool.js";

const SECRET = "dummy-9f8e7d6c5b4a";
const parameters = {
  type: "object",
  properties: {
    file_path: { type: "string" },
    count: { type: "integer" },
    on: { type: "boolean" },
    list: { type: "array", items: { type: "string" } },
  },
};
const tool = (fields = {}) =>
  defineTool({
    name: "echo",
    description: "",
    parameters,
    clearance: "read",
    run: (args) => JSON.stringify(args),
    ...fields,
  });

describe("names", () => {
  test.each(["echo", "ECHO", "functions.echo", "Say-It"])("%s dispatches", async (name) => {
    expect(await (await workspace({ tools: [tool({ aliases: ["say_it"] })] })).text(name)).toBe("{}");
  });

  test("a real tool beats an alias, and an alias goes with its target", async () => {
    const ws = await workspace({ tools: [tool({ name: "cat" })], toolSet: "lean" });
    expect(await ws.text("cat")).toBe("{}");
    expect(await ws.text("bash", { command: "true" })).toBe(
      "There is no tool named bash. Use one of the listed tools.",
    );
  });

  test("a slip is told the real name", async () => {
    expect(await (await workspace()).text("read_fiel")).toBe(
      "There is no tool named read_fiel. Did you mean read_file?",
    );
  });

  test("every built-in name and alias leads to its own tool", async () => {
    const { registry } = (await workspace()).runtime;
    const claims = registry
      .list()
      .flatMap((each) =>
        [each.name, ...(each.aliases ?? []), ...Object.keys(each.variants ?? {})].map((name) => [name, each.name]),
      );
    expect(claims.map(([name]) => [name, registry.find(name).tool.name])).toEqual(claims);
  });
});

describe("repair", () => {
  test.each([
    [{ path: "a" }, { file_path: "a" }],
    [{ filePath: "a" }, { file_path: "a" }],
    [
      { path: "b", file_path: "a" },
      { path: "b", file_path: "a" },
    ],
    [
      { count: "3", on: "off", file_path: 7 },
      { count: 3, on: false, file_path: "7" },
    ],
    [{ list: '["a"]', count: null }, { list: ["a"] }],
    [{ list: "a" }, { list: ["a"] }],
    [{ arguments: { count: 1 } }, { count: 1 }],
    ["{count: 1, 'on': True,}", { count: 1, on: true }],
    ['```json\n{"count": 1}\n```', { count: 1 }],
    ['"{\\"count\\": 1}"', { count: 1 }],
    ['{"file_path": "a\nb"}', { file_path: "a\nb" }],
    ["", {}],
  ])("%j", async (sent, repaired) => {
    const ws = await workspace({ tools: [tool({ synonyms: { file_path: ["path"] } })] });
    expect(JSON.parse((await ws.text("echo", sent)).replace(/\n\[Not a parameter.*: path\..*/, ""))).toEqual(repaired);
  });

  test("no start of a call ever runs", async () => {
    const ws = await workspace();
    const whole = JSON.stringify({ file_path: "f", content: 'it\'s {"a": [1]}\\' });
    for (let length = 1; length < whole.length; length++) {
      expect(await ws.text("write_file", whole.slice(0, length))).toMatch(/^The arguments were cut off/);
    }
    expect(ws.has("f")).toBe(false);
  });

  test("a bad argument is named, with the signature", async () => {
    expect(await (await workspace()).text("read_file", { offset: "x" })).toBe(
      "Invalid arguments: file_path is missing; offset must be integer. Call read_file({file_path: string, offset?: integer, limit?: integer, pages?: string, raw?: boolean, encoding?: string}).",
    );
  });
});

describe("memo", () => {
  async function runsOf(fields, output, calls) {
    let runs = 0;
    const run = () => {
      runs++;
      return output;
    };
    const { runtime } = await workspace({ tools: [tool({ ...fields, run })] });
    for (const round of calls) {
      const turn = runtime.beginTurn({ session: "s", title: "t" });
      const requests = round.map((args) => ({ id: "c", name: "echo", arguments: args }));
      for await (const _ of runtime.dispatcher.runRound(requests, turn));
    }
    return runs;
  }
  const twoTurns = [
    [
      { count: 1, on: true },
      { on: "yes", count: "1" },
    ],
    [{ count: 1, on: true }],
  ];

  test.each([
    ["no memo", {}, "x", 3],
    ["for the turn", { memo: "turn" }, "x", 2],
    ["for the process", { memo: "process" }, "x", 1],
    ["a failure", { memo: "process" }, { ok: false, text: "x" }, 3],
    ["an empty result", { memo: "process" }, { empty: true, text: "none" }, 3],
    ["a stale result", { memo: "process" }, { text: "x", isFresh: () => false }, 3],
  ])("%s", async (_, fields, output, runs) => {
    expect(await runsOf(fields, output, twoTurns)).toBe(runs);
  });

  test("forgets the oldest when it is full", async () => {
    const turns = [1, 2, 3, 3, 1].map((count) => [{ count }]);
    expect(await runsOf({ memo: "process" }, "x".repeat(1_500_000), turns)).toBe(4);
  });
});

describe("cap and spill", () => {
  test("cuts between characters, and the spill is private and whole", async () => {
    const whole = "語😀\n".repeat(30_000);
    const ws = await workspace({ tools: [tool({ run: () => whole })] });
    const text = await ws.text("echo");
    const [head, tail] = text.replace(/\n\[Output was cut.*/, "").split("\n[…]\n");
    expect([whole.startsWith(head), whole.trimEnd().endsWith(tail), text.isWellFormed()]).toEqual([true, true, true]);
    expect([head, tail].map((part) => Math.round(Buffer.byteLength(part) / 1024))).toEqual([8, 32]);

    const [address, id] = /spill:\/\/(\w+)/.exec(text);
    expect(statSync(`${ws.home}/.handloom/spills/${id}`).mode & 0o777).toBe(0o600);
    expect(await ws.text("read_file", { file_path: address, offset: 30_000 })).toBe("30000| 語😀");
  });

  test("a small context window gets a smaller page", async () => {
    const { runtime } = await workspace({ tools: [tool({ run: () => "x".repeat(1e5) })] });
    const turn = runtime.beginTurn({ session: "s", title: "t", model: { contextTokens: 4096 } });
    const { text } = await runtime.dispatcher.call({ id: "c", name: "echo", arguments: {} }, turn);
    expect(text.match(/x/g).length).toBe(5120);
  });

  test("a flood on either stream hides neither the other nor the exit code", async () => {
    const ws = await workspace();
    const text = await ws.text("bash_exec", { command: "echo early >&2; seq 300000; seq -f e%g 300000 >&2; exit 3" });
    expect(text).toMatch(/^1\n.*\n300000\nearly\n.*\ne300000\nexit code 3\n\[Output was cut/s);
    const path = /spill:\/\/\w+/.exec(text)[0];
    expect(await ws.text("search_local", { query: "^150000$", path })).toBe(`${path}:150000:150000`);
  });

  test("colours and redraws go, and a long line is clipped", async () => {
    const ws = await workspace();
    expect(await ws.text("bash_exec", { command: String.raw`printf '1/3\r2/3\r3/3\n\033[2J\033[31mE\033[0m\n'` })).toBe(
      "3/3\nE\n",
    );
    expect(await ws.text("bash_exec", { command: "printf '%05000d' 0" })).toMatch(
      /^0{2000}… \[line clipped\]\n\[Output was cut/,
    );
  });

  test("no piece of a secret survives a cap, a chunk or a spill", async () => {
    const ws = await workspace({ env: { SHOP_TOKEN: SECRET } });
    const command =
      'printf "%s" "${SHOP_TOKEN:0:9}"; sleep 0.4; echo "${SHOP_TOKEN:9}"; yes "$SHOP_TOKEN" | head -n 100000';
    const text = await ws.text("bash_exec", { command });
    const page = await ws.text("tail_file", { file_path: /spill:\/\/\w+/.exec(text)[0], lines: 1 });
    expect(page).toBe("[redacted:SHOP_TOKEN]");
    expect(JSON.stringify(ws.events)).not.toMatch(/dummy-|6c5b4a/);
  });

  test("old spills are pruned", async () => {
    const ws = await workspace({ tools: [tool({ run: () => "x".repeat(1e5) })] });
    await ws.call("echo");
    ws.sh("touch -d '8 days ago' ~/.handloom/spills/*");
    const [, id] = /spill:\/\/(\w+)/.exec(await ws.text("echo"));
    expect(readdirSync(`${ws.home}/.handloom/spills`)).toEqual([id]);
  });
});

describe("a round", () => {
  test("runs adjacent reads together and the rest in order", async () => {
    const log = [];
    const run = async ({ count }) => {
      log.push(`+${count}`);
      await sleep(count === 1 ? 300 : 1);
      log.push(`-${count}`);
      return `${count}`;
    };
    const { runtime } = await workspace({ tools: [tool({ run }), tool({ name: "change", clearance: "write", run })] });
    const requests = ["echo", "echo", "change", "echo"].map((name, index) => ({
      id: `${index}`,
      name,
      arguments: { count: index + 1 },
    }));
    const texts = [];
    for await (const [, { text }] of runtime.dispatcher.runRound(
      requests,
      runtime.beginTurn({ session: "s", title: "t" }),
    ))
      texts.push(text);
    expect([texts.join(""), log.join(" ")]).toEqual(["1234", "+1 +2 -2 -1 +3 -3 +4 -4"]);
  });

  test("a silent call is reported as stalled, then stopped with what it had", async () => {
    const ws = await workspace({ config: '[agent]\nstall_timeout = "3s"' });
    const result = await ws.call("bash_exec", { command: "echo begun; sleep 60" });
    expect(result).toEqual({
      ok: false,
      text: expect.stringMatching(/^begun\n.*Stalled: stopped after 3 s of silence\.$/s),
    });
    expect(ws.events).toContainEqual(
      expect.objectContaining({ level: "warning", text: expect.stringMatching(/^bash_exec has stalled/) }),
    );
  });

  test("a tool that ignores its signal is left behind", async () => {
    const controller = new AbortController();
    const ws = await workspace({ tools: [tool({ run: () => new Promise(() => controller.abort()) })] });
    expect(await ws.call("echo", {}, { signal: controller.signal })).toEqual({
      ok: false,
      text: "Cancelled by the user.",
    });
  });
});

describe("hooks", () => {
  const hook = (on, command, name = "write") =>
    `[[hooks]]\non = "${on}"\ntool = "${name}"\ncommand = '''${command}'''\n`;
  const write = (ws) => ws.call("write_file", { file_path: "f", content: "x" });

  test("exit 2 before a call blocks it, with stderr as the reason", async () => {
    const ws = await workspace({ config: hook("before_tool", "cat > input; echo frozen >&2; exit 2") });
    expect((await write(ws)).text).toMatch(/^permission denied: the before_tool hook .* blocked the call: frozen$/);
    expect(JSON.parse(ws.read("input"))).toMatchObject({
      event: "before_tool",
      tool: "write_file",
      arguments: { file_path: "f" },
    });
    expect([ws.has("f"), (await ws.call("list_files")).ok]).toEqual([false, true]);
  });

  test("any other failure warns, or is added to the result", async () => {
    const ws = await workspace({ config: hook("before_tool", "exit 1") + hook("after_tool", "echo ugly; exit 1") });
    expect(await write(ws)).toEqual({
      ok: true,
      text: "Wrote 1 byte to f.\n[Afterwards the after_tool hook `echo ugly; exit 1` failed: ugly]",
    });
    expect(ws.events).toContainEqual({
      type: "notice",
      level: "warning",
      text: "the before_tool hook `exit 1` failed: exit code 1",
    });
  });

  test("undo covers what they change, and turn_end runs last", async () => {
    const ws = await workspace({ config: hook("after_tool", "echo y >> f") + hook("turn_end", "cp f copy") });
    await write(ws);
    expect(ws.read("copy")).toBe("xy\n");
    await (await ws.runtime.host.undo()).undo();
    expect(readdirSync(ws.cwd)).toEqual([]);
  });
});
