export { describeJob } from "./jobs.js";
