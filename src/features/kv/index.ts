export { kvOf } from "./tools.js";
