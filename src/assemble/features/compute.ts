import type { FeatureMaker } from "../types.js";

export const compute: FeatureMaker = () => ({});
