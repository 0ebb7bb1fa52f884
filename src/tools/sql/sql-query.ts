import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { CONNECTION_SYNONYMS, chooseDatabase, connectionParameter, readingDatabase } from "./shared.js";

export const sqlQuery = (host: Host): Tool =>
  defineTool({
    name: "sql_query",
    description: "Run one read-only SQL statement, such as a SELECT, on a database. Rows are tab-separated.",
    parameters: {
      type: "object",
      properties: {
        query: { type: "string", minLength: 1, maxLength: 100_000 },
        connection: connectionParameter(host),
      },
      required: ["query"],
    },
    aliases: ["sql", "query_sql", "db_query", "select"],
    synonyms: { query: ["sql", "statement", "q"], connection: CONNECTION_SYNONYMS },
    ...readingDatabase(host),
    preview: async ({ query }) => query,

    async mend(args) {
      const { decodeQuery } = await import("./screen.js");
      return { ...args, query: decodeQuery(args.query, chooseDatabase(host, args).engine) };
    },

    async run(args, call) {
      const [{ screen }, { read, tabulate }] = await Promise.all([import("./screen.js"), import("./read.js")]);
      const database = chooseDatabase(host, args);
      return tabulate(await read(host, database, { text: screen(args.query, database.engine), values: [] }, call));
    },
  });
