export { undoForUser } from "./feature.js";
