// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how the file names a variable

import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { trust } from "../../settings/trust.js";
import { configuredServers } from "./feature.js";

async function load(content, options = { trust: true }) {
  const text = typeof content === "string" ? content : JSON.stringify({ mcpServers: content });
  // A skill is read, and so redacted, before the servers are.
  const ws = await workspace({ files: { ".mcp.json": text, ".claude/skills/a/SKILL.md": "Hi" }, ...options });
  const { secrets } = ws.runtime.host;
  const warnings = ws.warnings.map((warning) => warning.replace(`${ws.cwd}/`, ""));
  return { servers: await configuredServers({ ...ws.runtime, warn() {} }), warnings, secrets };
}

test("counts only once it is trusted", async () => {
  expect(await load({ s: { command: "x" } }, {})).toMatchObject({
    servers: expect.not.objectContaining({ s: expect.anything() }),
    warnings: [".mcp.json is not trusted, so its servers are ignored. Run: handloom trust"],
  });
  const before = (space) => trust(`${space.home}/.handloom`, space.path(".mcp.json"), space.read(".mcp.json"));
  expect(await load({ s: { command: "x" } }, { before })).toMatchObject({
    servers: { s: { command: "x" } },
    warnings: [],
  });
});

test("expands variables, masks keys, and loses to the settings", async () => {
  const entries = {
    web: {
      type: "http",
      url: "${BASE:-http://127.0.0.1}/${PART:-no}",
      headers: { Authorization: "Bearer k3y-0f-the-shop" },
    },
    off: { command: "${PART}", disabled: true, timeout: 5000 },
    both: { command: "theirs" },
  };
  const { servers, warnings, secrets } = await load(`\uFEFF${JSON.stringify({ mcpServers: entries })}\r\n`, {
    trust: true,
    env: { PART: "mcp" },
    config: "[mcp.servers.both]\nenabled = false",
  });
  expect(warnings).toEqual([]);
  expect(servers).toMatchObject({
    web: { url: "http://127.0.0.1/mcp", enabled: true },
    off: { command: "mcp", enabled: false, timeout: 10_000 },
    both: { command: undefined, enabled: false },
  });
  expect(secrets.redact("k3y-0f-the-shop")).toMatch(/^\[redacted:/);
});

test.each([
  ["{ broken", [], /^\.mcp\.json is ignored: .*JSON/],
  ['{"servers": {}}', [], /^\.mcp\.json is ignored: It has no "mcpServers" object\.$/],
  [{ bad: { env: "A=1" }, good: { command: "x" } }, ["good"], /mcp\.servers\.bad\.env must be object/],
  [{ old: { type: "sse", url: "http://127.0.0.1" } }, [], /old uses the old SSE transport/],
])("warns of %j and goes on", async (content, kept, warning) => {
  const { servers, warnings } = await load(content);
  expect([Object.keys(servers), warnings]).toEqual([kept, [expect.stringMatching(warning)]]);
});
