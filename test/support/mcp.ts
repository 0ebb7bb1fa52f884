import { fileURLToPath } from "node:url";

/** The command line of one of the protocol's reference servers. */
export function referenceServer(name, ...args) {
  const entry = new URL(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url);
  return [process.execPath, fileURLToPath(entry), ...args];
}
