import type { Schema } from "../core/index.js";

/** The JSON Schema of a setting, with the type that it has once loaded. */
export interface Setting<Value> extends Schema {
  items?: Setting<unknown>;
  properties?: Record<string, Setting<unknown>>;
  additionalProperties?: Setting<unknown>;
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

export type Loaded<F> = F extends Setting<infer Value> ? Value : never;

type Maker<Value> = {
  (description: string): Setting<Value | undefined>;
  (description: string, fallback: Value): Setting<Value>;
};

function maker<Value>(schema: Setting<Value>): Maker<Value> {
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

export function texts(description: string): Setting<string[]> {
  return { type: "array", items: { type: "string" }, description, default: [] };
}

export function flagOrTexts(description: string): Setting<boolean | string[]> {
  return { type: ["boolean", "array"], description, default: false };
}

/** Lists add up across files, the nearest file first. */
export function list<Item>(items: Setting<Item>): Setting<Item[]> {
  return { type: "array", items, default: [] };
}

/** A table whose keys the user chooses. */
export function named<Item>(additionalProperties: Setting<Item>): Setting<Record<string, Item>> {
  return { type: "object", additionalProperties };
}

export function table<Fields extends Record<string, Setting<unknown>>, Needed extends keyof Fields & string = never>(
  properties: Fields,
  required: Needed[] = [],
): Setting<{ [Key in keyof Fields]: Key extends Needed ? NonNullable<Loaded<Fields[Key]>> : Loaded<Fields[Key]> }> {
  return { type: "object", properties, required };
}

export function harmless<Value>(field: Setting<Value>, when: (value: Value) => boolean = () => true): Setting<Value> {
  return { ...field, harmless: when };
}

export const strings = (description: string): Setting<Record<string, string>> => named(text(description, ""));
export const isOff = (value: boolean): boolean => !value;

export const isOn = (value: boolean): boolean => value;

/** The loaded values of some top-level sections. A feature adds its own to `Settings` with this. */
export type Sections<Fields> = { [Key in keyof Fields]: Loaded<Fields[Key]> };
