export { memoryOf } from "./tools.js";
