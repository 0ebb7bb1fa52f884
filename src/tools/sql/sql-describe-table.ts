import { ToolError } from "../../core/errors.js";
import { nearest } from "../../core/suggest.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { columnsOf, tablesOf } from "./catalog.js";
import { CONNECTION_SYNONYMS, chooseDatabase, connectionParameter, readingDatabase } from "./shared.js";

export const sqlDescribeTable = (host: Host): Tool =>
  defineTool({
    name: "sql_describe_table",
    description: "Describe a SQL table's schema: its columns, types and keys.",
    parameters: {
      type: "object",
      properties: { table: { type: "string", minLength: 1 }, connection: connectionParameter(host) },
      required: ["table"],
    },
    aliases: ["describe", "describe_table", "schema", "table_schema"],
    synonyms: { table: ["table_name", "name"], connection: CONNECTION_SYNONYMS },
    ...readingDatabase(host),

    async run(args, call) {
      const { read, tabulate } = await import("./read.js");
      const database = chooseDatabase(host, args);
      const columns = await read(host, database, columnsOf(args.table, database.engine), call);
      if (columns.rows.length > 0) return tabulate(columns);

      const { rows } = await read(host, database, tablesOf(database.engine), call);
      const names = rows.map(([name]) => String(name));
      const guess = nearest(args.table, names);
      const nextStep = guess ? `Did you mean ${guess}?` : "sql_list_tables names those that it has.";
      throw new ToolError(`${database.name} has no table named ${args.table}. ${nextStep}`);
    },
  });
