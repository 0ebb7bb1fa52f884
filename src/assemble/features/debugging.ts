import type { FeatureMaker } from "../types.js";

export const debugging: FeatureMaker = () => ({});
