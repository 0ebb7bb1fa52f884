import { sqlDescribeTable } from "./sql-describe-table.js";
import { sqlListTables } from "./sql-list-tables.js";
import { sqlQuery } from "./sql-query.js";

export const sqlTools = [sqlListTables, sqlDescribeTable, sqlQuery];
