// Servers write any dialect of JSON Schema, and a provider refuses a whole request for one keyword that it dislikes.
// So a schema is rebuilt from the few keywords that all take. It only gets looser: the server has the last word.
import { unescape as decodePercent } from "node:querystring";
import { isDeepStrictEqual } from "node:util";
import { isRecord, type ObjectSchema } from "../../core/index.js";
import { safeName } from "./names.js";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const BOUNDS = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
/** Told in words, since neither providers nor validators agree on them. */
const HINTS = ["format", "pattern"];
const MAX_DEPTH = 12;
/** References can multiply a small schema without end. */
const MAX_REFERENCES = 200;

type Raw = Record<string, unknown>;

interface Plain {
  type?: string | string[];
  properties?: Record<string, Plain>;
  required?: string[];
  anyOf?: Plain[];
  [keyword: string]: unknown;
}

/** `keys` leads from each parameter back to the server's name for it. Undefined if the input is not an object. */
export function toParameters(schema: unknown): { parameters: ObjectSchema; keys: Map<string, string> } | undefined {
  if (!isRecord(schema)) return undefined;
  const { type = "object", properties = {}, required = [], anyOf = [] } = simplify(schema);
  if (![type].flat().includes("object")) return undefined;
  const all = Object.entries({ ...propertiesOfBranches(anyOf), ...properties });
  const parameters: ObjectSchema = {
    type: "object",
    properties: Object.fromEntries(all.map(([key, value]) => [safeName(key), value])),
  };
  if (required.length > 0) parameters.required = required.map(safeName);
  return { parameters, keys: new Map(all.map(([key]) => [safeName(key), key])) };
}

/** Providers refuse a choice at the root, so the parameters of every branch are offered, as optional ones. */
function propertiesOfBranches(branches: Plain[]): Record<string, Plain> {
  const merged = new Map<string, Plain>();
  for (const [key, form] of branches.flatMap(({ properties = {} }) => Object.entries(properties))) {
    const earlier = merged.get(key);
    merged.set(key, earlier && !isDeepStrictEqual(earlier, form) ? { anyOf: [earlier, form] } : form);
  }
  return Object.fromEntries(merged);
}

function simplify(root: Raw): Plain {
  let references = 0;

  /** `path` holds the references that are being followed: one that comes up again stands for any value. */
  function visit(node: unknown, depth: number, path: string[]): Plain {
    if (!isRecord(node) || depth > MAX_DEPTH) return {};
    const inner = (child: unknown): Plain => visit(child, depth + 1, path);
    const parts = listOf(node.allOf).map(inner);
    const { $ref } = node;
    if (typeof $ref === "string" && !path.includes($ref) && references++ < MAX_REFERENCES) {
      parts.push(visit(lookUp(root, $ref), depth, [...path, $ref]));
    }
    return complete([...parts, ownKeywords(node, inner)].reduce(combine));
  }

  return visit(root, 0, ["#"]);
}

function ownKeywords(node: Raw, inner: (child: unknown) => Plain): Plain {
  const plain: Plain = {};
  const types = TYPES.filter((type) => [node.type].flat().includes(type));
  if (types.length > 0 && node.nullable === true && !types.includes("null")) types.push("null");
  if (types.length > 0) plain.type = types.length > 1 ? types : types[0];

  const hints = HINTS.flatMap((key) => (typeof node[key] === "string" ? `(${key}: ${node[key]})` : []));
  const description = [node.description, ...hints].filter((part) => typeof part === "string").join(" ");
  if (description) plain.description = description;
  if (node.default !== undefined) plain.default = node.default;
  const choices = node.const === undefined ? listOf(node.enum) : [node.const];
  if (choices.length > 0) plain.enum = choices;
  for (const key of BOUNDS) if (typeof node[key] === "number") plain[key] = node[key];

  if (isRecord(node.properties)) {
    plain.properties = Object.fromEntries(Object.entries(node.properties).map(([key, value]) => [key, inner(value)]));
  }
  if (Array.isArray(node.required)) plain.required = node.required.map(String);
  if (isRecord(node.additionalProperties) && !node.patternProperties) {
    plain.additionalProperties = inner(node.additionalProperties);
  }
  if (isRecord(node.items) && !node.prefixItems) plain.items = inner(node.items);
  const branches = listOf(node.anyOf ?? node.oneOf);
  if (branches.length > 0) plain.anyOf = branches.map(inner);
  return plain;
}

function combine(first: Plain, second: Plain): Plain {
  const both = { ...first, ...second };
  if (both.properties) both.properties = { ...first.properties, ...second.properties };
  if (both.required) both.required = [...(first.required ?? []), ...(second.required ?? [])];
  return both;
}

/** Providers want an array to have items, and whatever is required to be described. */
function complete({ required = [], ...plain }: Plain): Plain {
  const described = [...new Set(required)].filter((key) => Object.hasOwn(plain.properties ?? {}, key));
  if (described.length > 0) plain.required = described;
  if ([plain.type].flat().includes("array")) plain.items ??= {};
  return plain;
}

/** Follows a JSON pointer inside the schema. Nothing is ever fetched. */
function lookUp(root: Raw, reference: string): unknown {
  if (!reference.startsWith("#/")) return undefined;
  const steps = reference.split("/").slice(1);
  const keys = steps.map((step) => decodePercent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce<unknown>((node, key) => (node as Raw | undefined)?.[key], root);
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
