import type { FeatureMaker } from "../types.js";

export const browser: FeatureMaker = () => ({});
