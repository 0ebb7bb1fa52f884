import { lacking } from "./lacking.js";

export const embedding = lacking("embedding");
