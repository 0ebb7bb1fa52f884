import type { Schema } from "../core/schema.js";

/** The JSON Schema of a setting, with the type that it has once loaded. */
export interface Field<Value> extends Schema {
  items?: Field<unknown>;
  properties?: Record<string, Field<unknown>>;
  additionalProperties?: Field<unknown>;
  maximum?: number;
  minLength?: number;
  /** Text that does not match is refused, and the message gives the examples. */
  pattern?: string;
  examples?: string[];
  /** Written as "30s" or "10m", loaded as milliseconds. */
  format?: "duration";
  /** Whether a project may set this value before it is trusted. Unless a field says so, it may not. */
  harmless?(value: Value): boolean;
  /** Never set: it carries the type. */
  loaded?: Value;
}

export type Loaded<F> = F extends Field<infer Value> ? Value : never;

type Maker<Value> = {
  (description: string): Field<Value | undefined>;
  (description: string, fallback: Value): Field<Value>;
};

function maker<Value>(schema: Field<Value>): Maker<Value> {
  return (description: string, fallback?: Value) => ({ ...schema, description, default: fallback });
}

export const text = maker<string>({ type: "string" });
export const flag = maker<boolean>({ type: "boolean" });
export const count = maker<number>({ type: "integer", minimum: 0 });
export const amount = maker<number>({ type: "number", minimum: 0 });
export const duration = maker<number>({ type: "number", format: "duration", minimum: 0, maximum: 2 ** 31 - 1 });
export const size = maker<string>({
  type: "string",
  pattern: "^(0|[0-9]*[.]?[0-9]+ ?[kmgKMG]i?[bB]?)$",
  examples: ["512m", "1.5g", "0"],
});

export function choice<const Choice extends string>(choices: readonly Choice[]): Maker<Choice> {
  return maker<Choice>({ enum: choices });
}

export function texts(description: string): Field<string[]> {
  return { type: "array", items: { type: "string" }, description, default: [] };
}

export function flagOrTexts(description: string): Field<boolean | string[]> {
  return { type: ["boolean", "array"], description, default: false };
}

/** Lists add up across files, the nearest file first. */
export function list<Item>(items: Field<Item>): Field<Item[]> {
  return { type: "array", items, default: [] };
}

/** A table whose keys the user chooses. */
export function named<Item>(additionalProperties: Field<Item>): Field<Record<string, Item>> {
  return { type: "object", additionalProperties };
}

export function table<Fields extends Record<string, Field<unknown>>, Needed extends keyof Fields & string = never>(
  properties: Fields,
  required: Needed[] = [],
): Field<{ [Key in keyof Fields]: Key extends Needed ? NonNullable<Loaded<Fields[Key]>> : Loaded<Fields[Key]> }> {
  return { type: "object", properties, required };
}

export function harmless<Value>(field: Field<Value>, when: (value: Value) => boolean = () => true): Field<Value> {
  return { ...field, harmless: when };
}
