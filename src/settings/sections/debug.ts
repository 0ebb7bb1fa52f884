import { table } from "../fields.js";

export const debug = table({});
