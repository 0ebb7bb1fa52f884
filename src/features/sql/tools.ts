import { type Access, defineTool, nearest, objectOf, type Tool, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { columnsOf, tablesOf } from "./catalog.js";
import { type Database, parseDatabase } from "./connection.js";

const CONNECTION_SYNONYMS = ["db_path", "connection_name", "database", "db"];

interface Choice {
  connection?: string;
}

export function sqlTools(host: Host): Tool[] {
  const connections = Object.keys(host.settings.connections.sql);
  const connection = { type: "string", description: `One of: ${connections.join(", ")}` } as const;
  const common = {
    clearance: "read",
    available: connections.length > 0,
    needs: "a database in [connections.sql.NAME]",
    // A SQLite file passes the gate as any file that is read.
    access(choice: Choice): Access {
      const { file } = chooseDatabase(host, choice);
      return file ? { reads: [file] } : {};
    },
  } as const;

  const listTables = defineTool({
    name: "sql_list_tables",
    description: "List the tables and views of a SQL database.",
    parameters: objectOf([], { connection }),
    aliases: ["list_tables", "show_tables", "tables"],
    synonyms: { connection: CONNECTION_SYNONYMS },
    ...common,

    async run(args, call) {
      const { read, tabulate } = await import("./read.js");
      const database = chooseDatabase(host, args);
      const tables = await read(host, database, tablesOf(database.engine), call);
      // The model has no other way to learn which dialect to write.
      return `${database.name} (${database.engine})\n${tabulate(tables)}`;
    },
  });

  const describeTable = defineTool({
    name: "sql_describe_table",
    description: "Describe a SQL table's schema: its columns, types and keys.",
    parameters: objectOf(["table"], { table: { type: "string", minLength: 1 }, connection }),
    aliases: ["describe", "describe_table", "schema", "table_schema"],
    synonyms: { table: ["table_name", "name"], connection: CONNECTION_SYNONYMS },
    ...common,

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

  const query = defineTool({
    name: "sql_query",
    description: "Run one read-only SQL statement, such as a SELECT, on a database. Rows are tab-separated.",
    parameters: objectOf(["query"], { query: { type: "string", minLength: 1, maxLength: 100_000 }, connection }),
    aliases: ["sql", "query_sql", "db_query", "select"],
    synonyms: { query: ["sql", "statement", "q"], connection: CONNECTION_SYNONYMS },
    ...common,
    preview: async (args) => args.query,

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

  return [listTables, describeTable, query];
}

/** By its name or, for SQLite, its path. Only a configured database is ever opened. */
function chooseDatabase({ paths, settings }: Host, { connection }: Choice): Database {
  const names = Object.keys(settings.connections.sql);
  const urlOf = (name: string): string => settings.connections.sql[name]?.url ?? "";
  const open = (name: string): Database => parseDatabase(name, urlOf(name), paths);

  const wanted = connection || (names.length === 1 ? names[0] : undefined) || "default";
  const name =
    names.find((each) => each === wanted) ??
    names.find((each) => each.toLowerCase() === wanted.toLowerCase()) ??
    names.find((each) => /^(sqlite|file)/i.test(urlOf(each)) && open(each).file === paths.resolve(wanted));
  if (name) return open(name);
  const problem = connection ? "That is not a configured database" : "Several databases are configured";
  throw new ToolError(`${problem}. Set connection to one of: ${names.join(", ")}.`);
}
