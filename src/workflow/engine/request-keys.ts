import { literalOf, type Node, nodesOf } from "../../expr/tree.js";
import type { Resource, Workflow } from "../definitions.js";
import { STRING_FORMATS } from "../format/schemas.js";
import { FILE_INPUT, FILE_NAME, INFO, ITEM, SOURCES } from "./lookup.js";
import { type FieldRule, rulesOf } from "./rules.js";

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
/** What a rule has under the same name as JSON Schema. */
const LIMITS = ["enum", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"] as const;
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

export function isBuiltIn(name: string, { field }: Resource): boolean {
  if (Object.hasOwn(ITEM, name)) return field.has("items");
  const isMetadata = Object.hasOwn({ ...INFO, ...FILE_INPUT }, name) && !EVERYDAY_NAMES.includes(name);
  return isMetadata || name.includes(".") || FILE_NAME.test(name);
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

function schemaOf(rule: FieldRule): Record<string, unknown> {
  const isFormat = STRING_FORMATS.some((format) => format === rule.type);
  const entries = [
    ["type", isFormat ? "string" : rule.type],
    ["description", rule.description ?? (isFormat ? `A valid ${rule.type}.` : undefined)],
    ...LIMITS.map((key) => [key, rule[key]]),
  ];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
