import { isRecord } from "../core/index.js";
import type { Setting } from "./fields.js";

/** The settings that one source gives, checked but with no defaults. */
export type Layer = Record<string, unknown>;

function fieldAt(table: Setting<unknown>, key: string): Setting<unknown> {
  return table.properties?.[key] ?? table.additionalProperties ?? {};
}

/** Lays `over` on `under`: tables merge, lists add up, any other value is replaced. */
export function merge(under: Layer, over: Layer): Layer {
  const entries = Object.entries(over).map(([key, value]) => {
    const below = under[key];
    // A server is replaced whole, or two files' arguments would run together.
    if (isRecord(value) && isRecord(below))
      return [key, key === "servers" ? { ...below, ...value } : merge(below, value)];
    return [key, Array.isArray(value) && Array.isArray(below) ? [...value, ...below] : value];
  });
  return { ...under, ...Object.fromEntries(entries) };
}

export function withDefaults(field: Setting<unknown>, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => withDefaults(field.items ?? {}, item));
  if (field.type !== "object") return value ?? structuredClone(field.default);
  const table = (value ?? {}) as Layer;
  const keys = Object.keys(field.properties ?? table);
  return Object.fromEntries(keys.map((key) => [key, withDefaults(fieldAt(field, key), table[key])]));
}

/** Keeps what an untrusted project may set, and reports the keys of the rest. */
export function keepHarmless(field: Setting<unknown>, layer: Layer, dropped: (key: string) => void): Layer {
  const entries = Object.entries(layer).flatMap(([key, value]) => {
    const inner = fieldAt(field, key);
    if (isRecord(value)) {
      const kept = keepHarmless(inner, value, (rest) => dropped(`${key}.${rest}`));
      return Object.keys(kept).length > 0 ? [[key, kept]] : [];
    }
    const kept = [value].flat().filter((item) => (inner.items ?? inner).harmless?.(item));
    if (kept.length < [value].flat().length) dropped(key);
    return kept.length > 0 ? [[key, Array.isArray(value) ? kept : value]] : [];
  });
  return Object.fromEntries(entries);
}
