// Handloom as the client of one scenario. It logs in when told to, as a user would, and calls every tool.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createToolbox } from "../../dist/index.js";

const { client_id, client_secret, toolCalls } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const oauth = { client_id, client_secret, client_metadata_url: "https://conformance-test.local/client-metadata.json" };
const home = mkdtempSync(join(tmpdir(), "handloom-conformance-"));
const toolbox = await createToolbox({
  cwd: home,
  env: { HOME: home },
  mcpServers: { s: { url: process.argv.at(-1), oauth, timeout: "1m" } },
  onAsk: ({ options }) => options[0],
});
// The library has no slash commands, so they come from the runtime behind it.
const { commands } = toolbox[Object.getOwnPropertySymbols(toolbox)[0]];
const mcp = async (input) =>
  (
    await commands()
      .find(({ name }) => name === "mcp")
      .run(input)
  ).text;

async function work() {
  const tools = toolbox.list().filter(({ name }) => name.startsWith("s__"));
  const sample = ({ properties }) =>
    Object.fromEntries(Object.entries(properties).map(([key, { type }]) => [key, type === "string" ? "a" : 1]));
  const calls =
    toolCalls?.map((call) => [`s__${call.name}`, call.arguments]) ??
    tools.map((tool) => [tool.name, sample(tool.parameters)]);
  const texts = [await mcp("")];
  for (const [name, args] of calls) texts.push((await toolbox.call(name, args)).text);
  return texts.join("\n");
}

for (let logins = 0; logins < 3; logins++) {
  const said = await work();
  console.log(said);
  if (!said.includes("needs a login")) break;
  const [words, page] = (await mcp("login s")).split("\n");
  console.log(words, page && (await (await fetch(page)).text()));
  if (!page) break;
  do await sleep(500);
  while (/connecting|not started/.test(await mcp("")));
}
await toolbox.close();
rmSync(home, { recursive: true });
