import { UsageError } from "../core/errors.js";
import { findFaults } from "../core/validate.js";
import type { Layer } from "./layers.js";
import { normalise, type Origin } from "./normalise.js";
import { SCHEMA } from "./schema.js";

/** Normalises one source's settings, and stops the start at an invalid value. */
export function checkLayer(raw: object, origin: Origin): Layer {
  const layer = normalise(SCHEMA, raw, origin) as Layer;
  const [fault] = findFaults(SCHEMA, layer);
  if (fault) throw new UsageError(`${origin.name}: ${fault}.`);
  return layer;
}
