// What the backends that can hold a model to a schema take. The answer is checked against the whole schema afterwards.

import { isRecord, type ModelRequest } from "../../core/index.js";

const KEPT = ["type", "description", "enum", "const", "required", "$ref"];
const SHAPES = ["type", "enum", "const", "$ref", "anyOf", "oneOf"];
const UNSUPPORTED = ["allOf", "patternProperties", "prefixItems", "additionalProperties"];

/** The schema, for a backend on which it rules out calls. */
export function schemaIfDue({ schema, isAnswerDue, tools }: ModelRequest): object | undefined {
  return isAnswerDue || tools.length === 0 ? schema : undefined;
}

/** The schema with closed objects and no bounds, as OpenAI and Anthropic want it. Undefined if that would change its shape. */
export function closedSchema(schema: unknown): object | undefined {
  let fits = isRecord(schema) && schema.type === "object";
  const closeAll = (map: unknown): object | undefined =>
    isRecord(map) ? Object.fromEntries(Object.entries(map).map(([key, each]) => [key, close(each)])) : undefined;

  function close(given: unknown): object {
    const node = isRecord(given) ? given : {};
    const { properties, items, anyOf = node.oneOf } = node;
    const is = (type: string): boolean => [node.type].flat().includes(type);
    const isOpen = (is("object") && !properties) || (is("array") && !items) || !SHAPES.some((key) => key in node);
    if (isOpen || UNSUPPORTED.some((key) => node[key]) || (anyOf && node.type)) fits = false;
    return {
      ...Object.fromEntries(KEPT.map((key) => [key, node[key]])),
      properties: closeAll(properties),
      additionalProperties: properties ? false : undefined,
      items: items ? close(items) : undefined,
      anyOf: Array.isArray(anyOf) ? anyOf.map(close) : undefined,
      $defs: closeAll(node.$defs),
      definitions: closeAll(node.definitions),
    };
  }
  const closed = close(schema);
  return fits ? closed : undefined;
}

/** OpenAI is strict only where no property is optional, and takes only an object at the top. */
export function openAiSchema(schema?: object): { name: string; schema: object; strict: boolean } | undefined {
  if (!isRecord(schema) || schema.type !== "object") return undefined;
  const closed = closedSchema(schema);
  const strict = closed !== undefined && !hasOptional(closed);
  return { name: "answer", schema: strict ? closed : schema, strict };
}

function hasOptional(node: unknown): boolean {
  if (typeof node !== "object" || node === null) return false;
  const { properties = {}, required = [], additionalProperties } = node as Record<string, never>;
  const isLoose = (key: string): boolean => !(required as string[]).includes(key);
  return (
    (additionalProperties === false && Object.keys(properties).some(isLoose)) || Object.values(node).some(hasOptional)
  );
}
