import type { FeatureMaker } from "../types.js";

export const mcp: FeatureMaker = () => ({});
