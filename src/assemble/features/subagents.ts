import type { FeatureMaker } from "../types.js";

export const subagents: FeatureMaker = () => ({});
