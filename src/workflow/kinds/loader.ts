import { lacking } from "./lacking.js";

export const loader = lacking("loader");
