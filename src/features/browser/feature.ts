import { lazy } from "../../core/index.js";
import type { Feature } from "../feature.js";

const ABSENT = {
  name: "browser",
  description: "Open a page in a browser, click, type and take a screenshot.",
  needs: "[browser] enabled = true",
};

/** While it is off, only a workflow's `browser` resource loads any of its code, to say so. */
export const browser: Feature = async ({ host }) => {
  const browsers = lazy(async () => (await import("./browsers.js")).createBrowsers(host));
  return {
    tools: host.settings.browser.enabled ? (await import("./tools/index.js")).browserTools(host, await browsers()) : [],
    absent: host.settings.browser.enabled ? [] : [ABSENT],
    kinds: async () => [(await import("./kind.js")).browserKind(browsers)],
    close: async () => (await browsers.made)?.close(),
  };
};
