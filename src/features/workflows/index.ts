export { chooseRunnable, chooseTool } from "./choose.js";
export { runDurably, workflowWork } from "./jobs.js";
export { faultsOf } from "./listing.js";
export { plainData } from "./recorded.js";
export { factsOf, openRunner, type Runner } from "./runner.js";
export type { CatalogTool, ListedTool, WorkflowTask } from "./task.js";
export { loadWorkflows } from "./tools.js";
