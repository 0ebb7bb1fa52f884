import { lacking } from "./lacking.js";

export const scraper = lacking("scraper");
