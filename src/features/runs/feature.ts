import type { Host } from "../../host/host.js";
import { count, type Sections, table } from "../../settings/fields.js";
import type { Feature } from "../feature.js";

/** For each host that has recorded a run, the way to write the records that are still in memory. */
export const unwritten = new WeakMap<Host, () => Promise<void>>();

export const runs: Feature = ({ host }) => ({ close: () => unwritten.get(host)?.() });

export const runsSettings = {
  runs: table({
    keep: count("Records of each workflow's runs that are kept: so many that went well, and so many others.", 1000),
    keep_durable: count("The same, for durable runs.", 10_000),
    keep_days: count("How long a record is kept.", 30),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof runsSettings> {}
}
