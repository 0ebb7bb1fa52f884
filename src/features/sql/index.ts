export type { Cell, SqlResult } from "./connection.js";
export { withConnection } from "./session.js";
