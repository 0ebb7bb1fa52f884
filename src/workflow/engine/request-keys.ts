import { type Node, nodesOf } from "../../expr/tree.js";
import type { Resource, Workflow } from "../definitions.js";
import type { ValidationRule } from "../format/schemas.js";
import { FILE_INPUT, FILE_NAME, INFO, ITEM, SOURCES } from "./lookup.js";
import { rulesOf } from "./rules.js";

export interface RequestKey {
  name: string;
  /** JSON Schema, from the workflow's rules. It is empty for a key that is only read. */
  schema: Record<string, unknown>;
  /** True only if every request needs it. */
  required: boolean;
}

/** `certain` is false for a plain `get`, which may as well find an output or something that was set. */
interface Read {
  name: string;
  certain: boolean;
}

const REQUEST_SOURCES = ["param", "query", "body", "data"];
const FORMATS = ["email", "url", "uuid", "date"];
/** Metadata whose names people also give to their own keys. */
const EVERYDAY_NAMES = ["name", "description"];

/** The keys of a request's body or query that a workflow reads or validates, as far as its text shows. */
export function requestKeys(workflow: Workflow): RequestKey[] {
  const keys = new Map<string, RequestKey>();
  function keyNamed(name: string): RequestKey {
    const key = keys.get(name) ?? { name, schema: {}, required: false };
    keys.set(name, key);
    return key;
  }
  const hasOneRoute = (workflow.settings.apiServer?.routes?.length ?? 0) <= 1;
  const written = new Set(workflow.plan.flatMap(({ expressions }) => expressions.flatMap(nodesOf).flatMap(writtenBy)));

  for (const resource of workflow.plan) {
    const { validations = {} } = resource;
    const alwaysRuns = !validations.skip?.length && (hasOneRoute || !validations.routes?.length);
    for (const name of validations.required ?? []) keyNamed(name).required ||= alwaysRuns;
    for (const [name, rule] of rulesOf(validations)) Object.assign(keyNamed(name).schema, schemaOf(rule));
    for (const { name, certain } of resource.expressions.flatMap(nodesOf).flatMap(readBy)) {
      if (certain || !(written.has(name) || workflow.resources.has(name) || isBuiltIn(name, resource))) keyNamed(name);
    }
  }
  return [...keys.values()];
}

function isBuiltIn(name: string, { field }: Resource): boolean {
  if (Object.hasOwn(ITEM, name)) return field.at("items").value !== null;
  const isMetadata = Object.hasOwn({ ...INFO, ...FILE_INPUT }, name) && !EVERYDAY_NAMES.includes(name);
  return isMetadata || name.includes(".") || FILE_NAME.test(name);
}

function literalOf(node: Node | undefined): string | undefined {
  return node?.type === "literal" && typeof node.value === "string" ? node.value : undefined;
}

function pathOf(node: Node): string {
  if (node.type === "member") return `${pathOf(node.target)}.${literalOf(node.key)}`;
  return node.type === "name" ? node.name : "";
}

function readBy(node: Node): Read[] {
  const read = (key: Node | undefined, certain: boolean): Read[] => {
    const name = literalOf(key);
    return name ? [{ name, certain }] : [];
  };
  if (node.type === "member")
    return /^(input|request\.(body|query))$/.test(pathOf(node.target)) ? read(node.key, true) : [];
  if (node.type === "method")
    return pathOf(node.target) === "request" && node.name === "params" ? read(node.args[0], true) : [];
  if (node.type !== "call" || (node.name !== "get" && node.name !== "input")) return [];
  const source = literalOf(node.args[1]) ?? "";
  if (REQUEST_SOURCES.includes(source)) return read(node.args[0], true);
  return SOURCES.has(source) || source === "env" ? [] : read(node.args[0], node.name === "input");
}

/** The key that a `set` makes. `set('q', trim(get('q')))` makes none: it only tidies what came in. */
function writtenBy(node: Node): string[] {
  if (node.type !== "call" || node.name !== "set") return [];
  const name = literalOf(node.args[0]);
  const reads = nodesOf(node).flatMap(readBy);
  return !name || (reads.length > 0 && reads.every((read) => read.name === name)) ? [] : [name];
}

function schemaOf(rule: ValidationRule): Record<string, unknown> {
  const { type, minLength, maxLength, minItems, maxItems } = rule;
  const isFormat = FORMATS.includes(type ?? "");
  const schema = {
    type: isFormat ? "string" : type,
    description: rule.description ?? (isFormat ? `A valid ${type}.` : undefined),
    enum: rule.enum,
    minimum: rule.min ?? rule.minimum,
    maximum: rule.max ?? rule.maximum,
    minLength,
    maxLength,
    minItems,
    maxItems,
  };
  return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
}
