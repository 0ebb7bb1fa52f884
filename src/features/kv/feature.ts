import { MINUTE } from "../../core/index.js";
import { count, duration, harmless, type Sections, table } from "../../settings/fields.js";
import type { Feature } from "../feature.js";
import { kvTools } from "./tools.js";

export const kv: Feature = ({ host }) => ({ tools: kvTools(host) });

export const kvSettings = {
  kv: table({
    max_keys_per_agent: harmless(count("Keys that one agent may hold.", 1000)),
    max_value_bytes: harmless(count("The largest value.", 65_536)),
    cleanup_interval: harmless(duration("How often expired keys are deleted from the store.", 60 * MINUTE)),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof kvSettings> {}
}
