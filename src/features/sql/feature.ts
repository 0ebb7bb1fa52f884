import type { Feature } from "../feature.js";
import { sqlTools } from "./tools.js";

export const sql: Feature = ({ host }) => ({
  tools: sqlTools(host),
  kinds: async () => [(await import("./kind.js")).sql],
});
