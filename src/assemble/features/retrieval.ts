import type { FeatureMaker } from "../types.js";

export const retrieval: FeatureMaker = () => ({});
