import type { FeatureMaker } from "../types.js";

export const workflows: FeatureMaker = () => ({});
