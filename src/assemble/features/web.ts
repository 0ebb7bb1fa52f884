import { serviceTools } from "../../tools/services/index.js";
import { webTools } from "../../tools/web/index.js";
import type { FeatureMaker } from "../types.js";

/** The web, and the outside services that have tools of their own. */
export const web: FeatureMaker = ({ host }) => ({
  tools: [...(host.settings.web.enabled ? webTools : []), ...serviceTools].map((make) => make(host)),
});
