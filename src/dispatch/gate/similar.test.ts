import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { workspace } from "../../../test/support/toolbox.js";
import { createGate } from "./gate.js";

/** Gives the questions that the gate has for a call. Nothing runs. */
async function gateIn(options = {}) {
  const ws = await workspace({ permission: "ask", ...options });
  ws.sh("git init -q . && git remote add origin git@example.invalid:a/b.git");
  const gate = createGate(ws.runtime.host);
  async function questionsOn(name, args, answer = "once") {
    const asked = [];
    const ask = async ({ permission }) => asked.push(permission) && answer;
    await gate({ tool: ws.runtime.registry.resolve(name).tool, args, ask, turn: bareTurn() });
    return asked;
  }
  return {
    runtime: ws.runtime,
    questionsOn,
    onCommand: (command, answer) => questionsOn("bash_exec", { command }, answer),
    onWrite: (file_path, answer) => questionsOn("write_file", { file_path, content: "" }, answer),
  };
}

test.each([
  ["npm test -- a.ts", "npm test"],
  ["npm run build:web --watch", "npm run build:web"],
  ["python3 -m pytest -x", "python3 -m pytest"],
  ["pytest tests/a.py", "pytest"],
  ["terraform plan -out x", "terraform plan"],
  ["mkdir build", "mkdir"],
  ["python3 -c 'print(1)'", undefined],
  ["uv run python a.py", undefined],
  ["git -c a=b commit", undefined],
  ["CI=1 npm test", undefined],
  ["rm a", undefined],
  ["$TOOL test", undefined],
  ["git push origin main", undefined],
])("the prefix on offer for %s is %s", async (command, prefix) => {
  const [{ similar }] = await (await gateIn()).onCommand(command);
  expect(similar).toBe(prefix && `any command that starts with \`${prefix}\``);
});

test("a prefix covers its own part of a command, and nothing else that asks", async () => {
  const config = '[[rules]]\ntool = "bash_exec"\npattern = "npm test --update"\nverdict = "ask"';
  const { onCommand, questionsOn } = await gateIn({ config });
  await onCommand("npm test", "session-similar");
  expect(await onCommand("npm test -- b.ts | tail -3")).toEqual([]);
  expect(await onCommand("npm test && make all")).toMatchObject([{ scope: "running `make all`" }]);
  const others = ["npm testing", "npm test $(make)", "npm test > out", "NODE_OPTIONS=x npm test", "npm test --update"];
  for (const command of [...others, "npm test && npm publish"])
    expect(await onCommand(command), command).toHaveLength(1);
  expect(await questionsOn("bash_exec", { command: "npm test", unconfined: true })).toHaveLength(1);
});

test("a prefix that was approved for a local remote does not cover a push to another machine", async () => {
  const { onCommand } = await gateIn();
  expect(await onCommand("git push ../copy", "always-similar")).toMatchObject([{ similar: expect.any(String) }]);
  expect(await onCommand("git push ../other")).toEqual([]);
  expect(await onCommand("git push origin main")).toMatchObject([
    { scope: expect.stringContaining("example.invalid") },
  ]);
});

test("all edits means those in the workspace that are not protected, until it is revoked", async () => {
  const { onWrite, onCommand, runtime } = await gateIn();
  expect(await onWrite("a", "always-similar")).toMatchObject([{ similar: "every edit in the workspace" }]);
  expect(await onWrite("src/b")).toEqual([]);
  for (const path of ["../beside", ".git/config", ".handloom/config.toml"]) expect(await onWrite(path)).toHaveLength(1);
  expect(await onCommand("touch c")).toHaveLength(1);

  const [approval] = await runtime.approvals();
  expect(approval).toMatchObject({ scope: "every edit in the workspace", duration: "always" });
  await approval.revoke();
  expect(await onWrite("src/b")).toHaveLength(1);
});
