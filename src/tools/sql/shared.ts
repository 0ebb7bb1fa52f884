import { ToolError } from "../../core/errors.js";
import type { Access, Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { type Database, parseDatabase } from "../../services/sql/database.js";

interface Choice {
  connection?: string;
}

const namesOf = ({ settings }: Host): string[] => Object.keys(settings.connections.sql);

/** The parameter that chooses a database. */
export function connectionParameter(host: Host): { type: "string"; description: string } {
  return { type: "string", description: `One of: ${namesOf(host).join(", ")}` };
}

export const CONNECTION_SYNONYMS = ["db_path", "connection_name", "database", "db"];

/** What the three tools have in common. A SQLite file passes the gate as any file that is read. */
export function readingDatabase(host: Host): Pick<Tool<Choice>, "clearance" | "available" | "access"> {
  return {
    clearance: "read",
    available: namesOf(host).length > 0,
    access(choice): Access {
      const { file } = chooseDatabase(host, choice);
      return file ? { reads: [file] } : {};
    },
  };
}

/** By its name or, for SQLite, its path. Only a configured database is ever opened. */
export function chooseDatabase(host: Host, { connection }: Choice): Database {
  const { paths, settings } = host;
  const names = namesOf(host);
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
