import { readFileSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { deadPid } from "../support/undo.js";

/** Of the dumps whose first line does not say. */
const DUMPED_AT = 1798215380000;
const DATE = /\b(\d{4}-\d\d-\d\d)[T ]([\d:.]+)(?:Z|\+00)/g;

/** A dump's SQL, for the space's working folder. Times move up to now, or the rows would expire. */
export function readDump(name, space) {
  const text = readFileSync(new URL(name, import.meta.url), "utf8");
  const shift = Date.now() - Number(/^.* made at (\d+)/.exec(text)?.[1] ?? DUMPED_AT);
  return text
    .replace(",9546,", `,${deadPid},`)
    .replace(/\b1[78]\d{11}\b/g, (time) => String(Number(time) + shift))
    .replace(DATE, (_, day, time) => new Date(Date.parse(`${day}T${time}Z`) + shift).toISOString())
    .replace(/(?<=['"])\/project/g, space.cwd);
}

/** Makes a SQLite file in Handloom's home folder from a dump, and then runs `more` on it. */
export function restore(space, file, dump, more = "") {
  const path = `${space.home}/.handloom/${file}`;
  space.put({ [path]: "" });
  const db = new DatabaseSync(path, { defensive: false });
  db.exec(readDump(dump, space) + more);
  db.close();
}
