import type { FeatureMaker } from "../types.js";

/** While it is off, none of its code loads. */
export const browser: FeatureMaker = async ({ host }) => {
  if (!host.settings.browser.enabled) return {};
  const [{ browserTools }, { browsersOf }] = await Promise.all([
    import("../../tools/browser/index.js"),
    import("../../services/browser/browsers.js"),
  ]);
  return { tools: browserTools(host), close: () => browsersOf(host).close() };
};
