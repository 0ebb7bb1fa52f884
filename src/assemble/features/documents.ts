import type { FeatureMaker } from "../types.js";

export const documents: FeatureMaker = () => ({});
