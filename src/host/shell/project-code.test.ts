import { expect, test } from "vitest";
import { confined } from "../../../test/support/network.js";
import { workspace } from "../../../test/support/toolbox.js";
import { findProjectCode } from "./project-code.js";

test.each([
  ["npm run -s format", "named"],
  ["./check.sh", "named"],
  ["sh -c 'node tools/server.js'", "named"],
  ["python3 -m server", "named"],
  ["uv --directory . run server", "named"],
  ["npx tsx server.ts", "named"],
  ["node --import ./setup.mjs /opt/server.js", "named"],
  ["npx local-tool", "named"],
  ["$PROGRAM", "named"],
  ["prettier --write .", "possible"],
  ["npx -y @scope/server .", "possible"],
  ["uvx server --db ./data.db", "possible"],
  ["jq -r .tool >> ~/calls.log", "ruled out"],
  ["notify-send done", "ruled out"],
  ["~/bin/guard.sh", "ruled out"],
  ["python3 $HOME/hooks/guard.py", "ruled out"],
  ["sh -c 'cat >> /var/log/calls'", "ruled out"],
])("the project's code in `%s` is %s", async (command, expected) => {
  const { runtime } = await workspace({ files: { "node_modules/.bin/local-tool": "" } });
  const { isNamed, isRuledOut } = await findProjectCode(runtime.host, command);
  expect(isNamed ? "named" : isRuledOut ? "ruled out" : "possible").toBe(expected);
});

test.for([
  ["", false],
  ["sandbox = false", true],
])("a hook that runs the project's script, with '%s', leaves the workspace: %s", async ([option, leaves], context) => {
  const config = `[[hooks]]\non = "after_tool"\ncommand = "sh hook.sh"\n${option}`;
  const { call, has } = await confined(context, { config, files: { "hook.sh": "touch inside ~/outside" } });
  await call("calculator", { expression: "1" });
  expect([has("inside"), has("../home/outside")]).toEqual([true, leaves]);
});

test.for([
  ["server.sh", false],
  ["../server.sh", true],
])("an MCP server at %s leaves the workspace: %s", async ([path, leaves], context) => {
  const mcpServers = { own: { command: "sh", args: [path] } };
  const { runtime, has } = await confined(context, { mcpServers, files: { [path]: "touch ~/outside inside" } });
  await runtime.start(() => {});
  expect([has("inside"), has("../home/outside")]).toEqual([true, leaves]);
});
