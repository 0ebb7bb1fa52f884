import type { FeatureMaker } from "../types.js";

export const media: FeatureMaker = () => ({});
