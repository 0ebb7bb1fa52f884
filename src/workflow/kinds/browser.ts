import { lacking } from "./lacking.js";

export const browser = lacking("browser");
