import { lacking } from "./lacking.js";

export const httpClient = lacking("httpClient");
