export { describeJob } from "./words.js";
