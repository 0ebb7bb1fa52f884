export { memoryOf } from "./facts.js";
