import type { Feature } from "../feature.js";
import { sqlDescribeTable, sqlListTables, sqlQuery } from "./tools.js";

export const sql: Feature = ({ host }) => ({
  tools: [sqlListTables, sqlDescribeTable, sqlQuery].map((make) => make(host)),
  kinds: async () => [(await import("./kind.js")).sql],
});
