import { calculator } from "./calculator.js";
import { runJavascript } from "./run-javascript.js";

export const computeTools = [calculator, runJavascript];
