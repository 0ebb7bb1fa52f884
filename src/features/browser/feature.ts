import { lazy } from "../../core/index.js";
import type { Feature } from "../feature.js";

/** While it is off, only a workflow's `browser` resource loads any of its code, to say so. */
export const browser: Feature = async ({ host }) => {
  const browsers = lazy(async () => (await import("./browsers.js")).createBrowsers(host));
  return {
    tools: host.settings.browser.enabled ? (await import("./tools/index.js")).browserTools(host, await browsers()) : [],
    kinds: async () => [(await import("./kind.js")).browserKind(browsers)],
    close: async () => (await browsers.made)?.close(),
  };
};
