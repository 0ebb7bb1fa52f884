import type { FeatureMaker } from "../types.js";

export const web: FeatureMaker = () => ({});
