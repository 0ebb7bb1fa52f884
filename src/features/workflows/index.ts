export type { Runner } from "./runner.js";
export { callOnce, chooseRunnable, openRunner } from "./runner.js";
export type { CatalogTool } from "./tools.js";
export { loadWorkflows } from "./tools.js";
