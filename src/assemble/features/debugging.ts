import type { FeatureMaker } from "../types.js";

export const debugging: FeatureMaker = async ({ host }) => {
  if (!host.settings.debug.enable) return {};
  return (await import("../../tools/debug/index.js")).debugFeature(host);
};
