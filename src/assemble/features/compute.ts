import { closePools } from "../../services/workers/pool.js";
import { computeTools } from "../../tools/compute/index.js";
import { sqlTools } from "../../tools/sql/index.js";
import type { FeatureMaker } from "../types.js";

/** The calculator, JavaScript and SQL. It also closes the connections that workflows opened. */
export const compute: FeatureMaker = ({ host }) => ({
  tools: [...computeTools, ...sqlTools].map((make) => make(host)),
  close: () => closePools(host),
});
