import { fileURLToPath } from "node:url";

/** The command line of one of the protocol's reference servers. */
export function referenceServer(name, ...args) {
  const entry = new URL(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url);
  return [process.execPath, fileURLToPath(entry), ...args];
}

/** A server that is written by hand, so that it can be as odd as real ones are. Its argument is its list's pages. */
export const ODD_SERVER = `
const { appendFileSync, writeFileSync } = require("node:fs");
const pages = JSON.parse(process.argv[2]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });
let count = 0;
const tools = {
  count: () => text("call " + ++count),
  env: () => text(JSON.stringify(process.env)),
  give: (result) => result,
  hang: () => writeFileSync("hanging", ""),
  die: () => process.stderr.write("out of cheese\\n", () => process.exit(3)) && undefined,
  grow() {
    pages[""].tools.push({ name: "grown", inputSchema: {} });
    send({ method: "notifications/tools/list_changed" });
    return text("grew");
  },
};
const methods = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "odd", version: "1" },
  }),
  "notifications/cancelled": () => writeFileSync("cancelled", ""),
  "tools/list": ({ cursor = "" }) => pages[cursor],
  "tools/call": ({ name, arguments: args }) => (tools[name] ?? (() => text(name + " " + JSON.stringify(args))))(args),
};
appendFileSync("pids", process.pid + "\\n");
console.log("A banner on stdout");
console.error("A banner on stderr");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params = {} } = JSON.parse(line);
  // Gives back the arguments as they were written.
  if (params.name === "mirror") {
    const written = /"arguments":(.*?),"_meta"|"arguments":(.*)}},"jsonrpc"/.exec(line).slice(1).join("");
    const content = JSON.stringify(text("got " + written).content);
    return console.log('{"jsonrpc":"2.0","id":' + id + ',"result":{"content":' + content + ',"structuredContent":' + written + "}}");
  }
  const result = methods[method]?.(params);
  if (result) send({ id, result });
});`;

export const commandLine = ([command, ...args]) => ({ command, args });

/** Settings for `ODD_SERVER`, saved as odd.cjs. `tools` is a list of names and tools, or whole pages by cursor. */
export function oddServer(tools, more = {}) {
  const listed = (tool) => (typeof tool === "string" ? { name: tool, inputSchema: { type: "object" } } : tool);
  const pages = Array.isArray(tools) ? { "": { tools: tools.map(listed) } } : tools;
  return { ...commandLine([process.execPath, "odd.cjs", JSON.stringify(pages)]), sandbox: false, ...more };
}

/** The text that the user gets for `/mcp INPUT`. */
export async function slashMcp(runtime, input = "") {
  const command = runtime.commands().find(({ name }) => name === "mcp");
  return (await command.run(input)).text;
}
