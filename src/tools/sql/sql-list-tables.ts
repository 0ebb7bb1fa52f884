import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { tablesOf } from "./catalog.js";
import { CONNECTION_SYNONYMS, chooseDatabase, connectionParameter, readingDatabase } from "./shared.js";

export const sqlListTables = (host: Host): Tool =>
  defineTool({
    name: "sql_list_tables",
    description: "List the tables and views of a SQL database.",
    parameters: { type: "object", properties: { connection: connectionParameter(host) } },
    aliases: ["list_tables", "show_tables", "tables"],
    synonyms: { connection: CONNECTION_SYNONYMS },
    ...readingDatabase(host),

    async run(args, call) {
      const { read, tabulate } = await import("./read.js");
      const database = chooseDatabase(host, args);
      const tables = await read(host, database, tablesOf(database.engine), call);
      // The model has no other way to learn which dialect to write.
      return `${database.name} (${database.engine})\n${tabulate(tables)}`;
    },
  });
