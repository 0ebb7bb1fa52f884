import type { Backend } from "openworkflow/internal";

export type RunValue = string | number | null;

/** Where runs are kept, in SQLite or in PostgreSQL. Statements have `$1` for a value, and `@` before a table. */
export interface RunsDatabase {
  /** Parts the projects that share a database. It is the first value of every statement. */
  namespace: string;
  /** Calls OpenWorkflow. It rejects with a StoreError if the database is away. */
  engine<T>(work: (backend: Backend) => Promise<T>): Promise<T>;
  query<Row>(sql: string, ...values: RunValue[]): Promise<Row[]>;
  /** Runs one statement for each row of values, as one transaction. */
  queryEach(sql: string, rows: RunValue[][]): Promise<void>;
  close(): Promise<void>;
}

/** How OpenWorkflow says that the row which it should change is not there, or is no longer this owner's. */
export function isRefusal(error: unknown): boolean {
  return error instanceof Error && /^(Failed to|Cannot cancel) /.test(error.message);
}
