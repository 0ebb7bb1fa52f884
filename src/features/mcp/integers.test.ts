import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { ODD_SERVER, oddServer } from "../../../test/support/mcp.js";
import { serve } from "../../../test/support/server.js";
import { workspace } from "../../../test/support/toolbox.js";
import { deltas, wired } from "../../../test/support/wire.js";

const ID = "1234567890123456789";
const properties = {
  id: { type: "integer" },
  name: { type: "string" },
  more: { type: "array", items: { anyOf: [{ type: "number" }, { type: "null" }] } },
};
const MIRROR = { name: "mirror", inputSchema: { type: "object", properties } };
const SENT = `{"id":${ID},"name":"${ID}","more":[-${ID},1.5]}`;
const SEEN = `got ${SENT}\n{"id":"${ID}","name":"${ID}","more":["-${ID}",1.5]}`;

test("over stdio, a long integer keeps its digits both ways, and its type on the way out", async () => {
  const ws = await workspace({ files: { "odd.cjs": ODD_SERVER }, mcpServers: { s: oddServer([MIRROR]) } });
  expect(await ws.text("s.mirror", SENT)).toBe(SEEN);
  expect(await ws.text("s.mirror", { id: "x1" })).toMatch(/^Invalid arguments/);
});

test.each(["application/json", "text/event-stream"])("and over HTTP, as %s", async (type) => {
  const url = await serve(async (request, response) => {
    const body = await text(request);
    const { id, method } = JSON.parse(body || "{}");
    const written = /"arguments":(.*\]\})/.exec(body)?.[1];
    const result = {
      initialize:
        '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}',
      "tools/list": JSON.stringify({ tools: [MIRROR] }),
      "tools/call": `{"content":[{"type":"text","text":${JSON.stringify(`got ${written}`)}}],"structuredContent":${written}}`,
    }[method];
    if (!result) return response.writeHead(method?.startsWith("notif") ? 202 : 405).end();
    const message = `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
    response.writeHead(200, { "content-type": type });
    for (const character of type.endsWith("json") ? message : `data: ${message}\n\n`) response.write(character);
    response.end();
  });
  expect(await (await workspace({ mcpServers: { s: { url } } })).text("s.mirror", SENT)).toBe(SEEN);
});

test("a tool of Handloom's own does not round such a number either", async () => {
  const ws = await workspace();
  expect(await ws.text("bash_job_wait", `{"job_id": ${ID}}`)).toContain(ID);
});

test("a backend that sends arguments as an object has them kept too", async () => {
  const call = { index: 0, id: "c", function: { name: "t", arguments: { id: 0 } } };
  const pieces = deltas([{ tool_calls: [call] }], "tool_calls").map((piece) => piece.replace('"id":0', `"id":${ID}`));
  expect(JSON.stringify((await (await wired([pieces])).send()).calls)).toContain(ID);
});
