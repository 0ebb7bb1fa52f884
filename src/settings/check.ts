import { UsageError } from "../core/errors.js";
import { findFaults } from "../core/validate.js";
import type { Layer } from "./layers.js";
import { normalise, type Origin } from "./normalise.js";
import { type FileSettings, SCHEMA } from "./schema.js";
import { parseStoreUrl } from "./sections/store.js";

/** Normalises one source's settings, and stops the start at an invalid value. */
export function checkLayer(raw: object, origin: Origin): Layer {
  const layer = normalise(SCHEMA, raw, origin) as Layer;
  const [fault] = findFaults(SCHEMA, layer);
  if (fault) throw new UsageError(`${origin.name}: ${fault}.`);
  const url = (layer as Partial<FileSettings>).store?.url ?? "";
  // A file that is not yet trusted keeps its variables unexpanded.
  if (!url.includes("${")) parseStoreUrl(url, `${origin.name}: store.url`);
  return layer;
}
