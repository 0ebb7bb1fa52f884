export { defineTool } from "./core/tool.js";
