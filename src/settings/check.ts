import { parse, TomlError } from "smol-toml";
import { UsageError } from "../core/index.js";
import { findFaults } from "../core/validate.js";
import type { Layer } from "./layers.js";
import { normalise, type Origin } from "./normalise.js";
import type { FileSettings } from "./schema.js";
import { parseStoreUrl } from "./store.js";

/** Normalises one source's settings, and stops the start at an invalid value. */
export function checkLayer(raw: object, origin: Origin): Layer {
  const layer = normalise(origin.schema, raw, origin) as Layer;
  const [fault] = findFaults(origin.schema, layer);
  if (fault) throw new UsageError(`${origin.name}: ${fault}.`);
  const url = (layer as Partial<FileSettings>).store?.url ?? "";
  // A file that is not yet trusted keeps its variables unexpanded.
  if (!url.includes("${")) parseStoreUrl(url, `${origin.name}: store.url`);
  return layer;
}

export function parseToml(text: string, file: string): object {
  if (text.includes("\0")) throw new UsageError(`${file} is not UTF-8 text; it looks like UTF-16. Save it as UTF-8.`);
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const fault = reason?.includes("excessively nested")
      ? "the value is nested over 1000 levels deep. Flatten it"
      : `this is not valid TOML (${reason})`;
    throw new UsageError(`${file}:${error.line}:${error.column}: ${fault}.`);
  }
}
