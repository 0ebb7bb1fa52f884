export type { RankedQuery } from "./ranked.js";
export { searchRanked } from "./ranked.js";

export { describePlace, describeSkipped } from "./wording.js";
