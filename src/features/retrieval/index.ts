export type { RankedQuery } from "./ranked.js";
export { searchRanked } from "./ranked.js";

export { describeLongQuery, describePlace, describeSkipped } from "./wording.js";
