import { table } from "../fields.js";

export const embedding = table({});
