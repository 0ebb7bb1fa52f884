export { fireDue } from "./fire.js";
export * from "./schedules.js";
