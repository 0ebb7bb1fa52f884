export { chooseRunnable, chooseTool } from "./choose.js";
export { runDurably, workflowWork } from "./jobs.js";
export { plainData } from "./recorded.js";
export { factsOf, openRunner, type Runner } from "./runner.js";
export type { CatalogTool, WorkflowTask } from "./task.js";
export { faultsOf, loadWorkflows } from "./tools.js";
