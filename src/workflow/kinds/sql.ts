import { lacking } from "./lacking.js";

export const sql = lacking("sql");
