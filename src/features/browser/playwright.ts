import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BrowserType } from "playwright-core";
import type { Call } from "../../core/index.js";
import { type Engine, installEngine } from "../../host/downloads/engine.js";
import type { Settings } from "../../settings/settings.js";

export const PLAYWRIGHT: Engine = { title: "the browser's driver", name: "playwright-core", version: "1.66.1" };

/** Installs Playwright on first use, since it is too large to ship to everyone. */
export async function loadPlaywright(settings: Settings, call: Call): Promise<BrowserType> {
  const folder = await installEngine(PLAYWRIGHT, settings, call);
  return (await import(pathToFileURL(join(folder, "index.mjs")).href)).chromium;
}
