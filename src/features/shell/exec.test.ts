import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { missing } from "../../../test/support/programs.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { respond, workflowSpace } from "../../../test/support/workflows.js";
import { openSession } from "../../runtime/session.js";

const running = (exec, options) => workflowSpace({ sh: { exec } }, options);

test("gives the raw output, with its variables and in its folder", async () => {
  const exec = { command: 'cat f; echo "$A $B" {{ q }} >&2', env: { A: "{{ q }}" }, workingDir: "sub" };
  const options = { files: { "sub/f": "\x1b[1m x\r\n" }, settings: { agentSettings: { env: { B: "b" } } } };
  expect(await (await running(exec, options)).output({ q: "a" })).toEqual({
    success: true,
    exitCode: 0,
    stdout: "\x1b[1m x\r\n",
    result: "\x1b[1m x\r\n",
    stderr: "a b a\n",
    command: 'cat f; echo "$A $B" a >&2',
    timedOut: false,
  });
});

test.each([
  [{ command: "echo oops >&2; exit 3" }, "The command exited with 3. oops"],
  [{ command: "sleep 99", timeout: "200ms" }, "exec timed out after 200 ms. Raise its timeout if it needs longer."],
  [{ command: "{{ q }}" }, "The command is empty. Give it one."],
])("%j fails", async (exec, message) => {
  expect(await (await running(exec)).call("w")).toEqual({ ok: false, text: `Resource sh failed: ${message}` });
});

test.each([
  [{ command: "cat {{ q }}" }],
  [{ command: "cat", args: ["{{ q }}"] }],
  [{ command: "sh -c 'cat {{ q }}'" }],
])("the gate sees the values of %j", async (exec) => {
  const space = await running(exec, { files: { open: "a", closed: "b" }, deny: ["bash_exec:cat closed"] });
  expect((await space.output({ q: "open" })).stdout).toBe("a");
  expect(await space.text("w", { q: "closed" })).toBe("permission denied: a rule denies running `cat closed`.");
});

test("a value cannot hide a later command from the gate", async () => {
  const space = await running({ command: "cat <<EOF\n$(echo {{ q }})\nEOF\ntouch a" }, { deny: ["bash_exec:touch"] });
  expect(await space.text("w", { q: "')\nEOF\ncat <<'X'\n" })).toBe(
    "permission denied: a rule denies running `touch a`.",
  );
});

test("a hardstop holds for a value, whatever onError says", async () => {
  const sh = { exec: { command: "rm -rf {{ q }}" }, onError: { action: "continue" } };
  const space = await workflowSpace({ sh }, { files: { "../home/kept": "" } });
  expect(await space.text("w", { q: space.home })).toMatch(/^permission denied: .*deleting the home folder/);
  expect(space.has("../home/kept")).toBe(true);
});

test("what a model's call runs is sandboxed, and undo takes back what it changed", async (context) => {
  const model = await scriptedModel([calling("w")]);
  const resources = {
    sh: { exec: { command: "echo new > a; touch b; touch ../outside || true" } },
    note: { file: { operation: "write", path: "c", content: "c" } },
    out: respond("done", ["sh", "note"]),
  };
  const space = await workflowSpace(resources, { files: { a: "old" }, ...model.options });
  if ((await space.runtime.host.shell.sandbox()).kind === "none") missing(context, "a sandbox");
  const session = await openSession(space.runtime);
  for await (const event of session.run("go")) space.events.push(event);
  const state = () => [space.read("a"), ...["b", "c", "../outside"].map(space.has)];

  expect(model.results()).toEqual(["done\n[Changed: a, b (added)]"]);
  expect(state()).toEqual(["new\n", true, true, false]);
  await space.call("snapshots", { action: "undo" });
  expect(state()).toEqual(["old", false, false, false]);
});

test("the bash_exec component goes through rtk and exec does not", async () => {
  const resources = {
    raw: { exec: { command: "echo {{ q }}" } },
    short: { component: { name: "bash_exec", with: { command: "echo {{ q }}" } } },
    out: respond(["get('raw').stdout", "get('short').stdout"], ["raw", "short"]),
  };
  const space = await workflowSpace(resources, {
    files: { "../bin/rtk": '#!/bin/sh\ncase $1 in rewrite) echo "rtk $2" ;; *) echo "short $2" ;; esac\n' },
    before(box) {
      chmodSync(box.path("../bin/rtk"), 0o755);
      box.env.PATH = `${box.path("../bin")}:${box.env.PATH}`;
    },
  });
  expect(await space.output({ q: "a; echo b" })).toEqual(["a; echo b\n", "short a; echo b\n"]);
  expect(space.warnings).toEqual([]);
});
