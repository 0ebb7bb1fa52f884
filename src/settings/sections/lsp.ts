import { table } from "../fields.js";

export const lsp = table({});
