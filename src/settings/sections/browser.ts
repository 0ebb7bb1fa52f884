import { table } from "../fields.js";

export const browser = table({});
