import type { FeatureMaker } from "../types.js";

export const state: FeatureMaker = () => ({});
