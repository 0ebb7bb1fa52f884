import type { FeatureMaker } from "../types.js";

export const skills: FeatureMaker = () => ({});
