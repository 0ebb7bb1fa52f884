import type { FeatureMaker } from "../types.js";

export const code: FeatureMaker = () => ({});
