import { attempt } from "./errors.js";
import { fromJson, integerOf, toJson } from "./json.js";

/** The part of JSON Schema that coercion reads. Validation understands all of it. */
export interface Schema {
  type?: string | readonly string[];
  enum?: readonly unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: readonly string[];
  additionalProperties?: Schema | boolean;
  minimum?: number;
  description?: string;
  default?: unknown;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Makes `File-Path`, `filePath` and `file_path` the same name. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

export function tryJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}

export function toBoolean(value: unknown): boolean | undefined {
  if (/^(true|1|yes|on)$/i.test(String(value).trim())) return true;
  return /^(false|0|no|off)$/i.test(String(value).trim()) ? false : undefined;
}

/** Converts a value to the type that its schema asks for, where there is one plain way to. */
export function coerce(schema: Schema, value: unknown): unknown {
  if (schema.enum && typeof value === "string" && !schema.enum.includes(value)) {
    return schema.enum.find((choice) => foldName(String(choice)) === foldName(value)) ?? value;
  }
  const parsed = (): unknown => (typeof value === "string" ? (fromJson(value) ?? value) : value);
  switch (schema.type) {
    case "string":
      return typeof value === "string" || value === null ? value : toJson(value, 2);
    case "number":
    case "integer":
      if (typeof value === "string" && /^-?\d{16,20}$/.test(value)) return integerOf(value);
      return typeof value === "string" && value.trim() && Number.isFinite(Number(value)) ? Number(value) : value;
    case "boolean":
      return toBoolean(value) ?? value;
    case "array": {
      const list = parsed();
      const items: unknown[] = Array.isArray(list) ? list : [value];
      return items.map((item) => coerce(schema.items ?? {}, item));
    }
    case "object": {
      const record = parsed();
      return isRecord(record) ? coerceFields(schema, record) : value;
    }
    default:
      return value;
  }
}

function coerceFields(
  { properties = {}, required = [] }: Schema,
  record: Record<string, unknown>,
): Record<string, unknown> {
  const fields = Object.entries(record).flatMap(([key, value]): [string, unknown][] => {
    const schema = Object.hasOwn(properties, key) ? properties[key] : undefined;
    const isUnset = value === undefined || (schema && isFiller(schema, value, required.includes(key)));
    return isUnset ? [] : [[key, coerce(schema ?? {}, value)]];
  });
  return Object.fromEntries(fields);
}

/** Models fill the parameters that they do not need with null, "" or 0, also where that is no valid value. */
function isFiller({ type, minimum = 0, enum: choices }: Schema, value: unknown, isRequired: boolean): boolean {
  if (!type) return false;
  if (value === null) return !type.includes("null");
  if (isRequired) return false;
  if (value === "") return choices ? !choices.includes("") : !type.includes("string");
  return value === 0 && minimum > 0;
}

/** An object's JSON Schema, typed so that its values' type can be derived from it. */
export function objectOf<const Properties extends Record<string, object>, const Required extends string[]>(
  required: Required,
  properties: Properties,
): { type: "object"; properties: Properties; required: Required } {
  return { type: "object", properties, ...(required.length > 0 && { required }) } as never;
}
