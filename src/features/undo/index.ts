export { undoForUser } from "./feature.js";
export { reviewChanges } from "./review.js";
