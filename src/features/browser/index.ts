export type { LiveBrowser } from "./live.js";
export { listLiveBrowsers } from "./live.js";

export type { Profile } from "./profiles.js";
export { deleteProfile, inspectProfile, listProfiles } from "./profiles.js";
export { findChromium } from "./programs.js";
