import { table } from "../fields.js";

export const transcribe = table({});
