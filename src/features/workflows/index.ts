export { callOnce, chooseRunnable, openRunner, type Runner } from "./runner.js";
export { type CatalogTool, loadWorkflows } from "./tools.js";
