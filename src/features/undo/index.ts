export { undoForUser } from "./feature.js";
export { reviewChanges } from "./review.js";
export { rewindFiles } from "./rewind.js";
export { addTurns, turnsOfSession } from "./session-turns.js";
