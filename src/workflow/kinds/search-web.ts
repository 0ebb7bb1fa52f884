import { lacking } from "./lacking.js";

export const searchWeb = lacking("searchWeb");
