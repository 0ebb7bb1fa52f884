export { connectMcpServer } from "./connection.js";
export type { McpTarget } from "./link.js";
