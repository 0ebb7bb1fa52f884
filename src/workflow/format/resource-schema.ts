import { KINDS } from "../kinds/index.js";
import { AGENCY, COMPONENT, DURATION, LOOP, ON_ERROR, TEXT, TEXTS, VALIDATIONS, WORKFLOW } from "./schemas.js";

const ACTIONS = Object.fromEntries(
  KINDS.map(({ key, schema }) => [key, { ...schema, properties: { timeout: DURATION, ...schema.properties } }]),
);

const STEPS = {
  type: "array",
  items: { type: ["string", "object"], description: "An expression, or one action.", properties: ACTIONS },
} as const;

export const RESOURCE = {
  type: "object",
  properties: {
    apiVersion: TEXT,
    kind: TEXT,
    actionId: { type: "string", minLength: 1 },
    name: TEXT,
    description: TEXT,
    category: TEXT,
    requires: TEXTS,
    validations: VALIDATIONS,
    items: { type: "array" },
    loop: LOOP,
    before: STEPS,
    after: STEPS,
    onError: ON_ERROR,
    ...ACTIONS,
  },
  required: ["actionId"],
} as const;

/** The schemas that validation uses, as one document for editors. A schema used twice is written once. */
export function publishedSchema(): string {
  const resources = { type: "array", items: RESOURCE };
  const definitions: Record<string, object> = {
    Workflow: { ...WORKFLOW, properties: { ...WORKFLOW.properties, resources } },
    Component: { ...COMPONENT, properties: { ...COMPONENT.properties, resources } },
    Agency: AGENCY,
    Resource: RESOURCE,
    Steps: STEPS,
    ...ACTIONS,
  };
  const names = new Map(Object.entries(definitions).map(([name, schema]) => [schema as unknown, name]));
  function refer(this: unknown, _: string, value: unknown): unknown {
    return this !== definitions && names.has(value) ? { $ref: `#/definitions/${names.get(value)}` } : value;
  }
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A kdeps.io/v1 workflow, component, agency or resource",
    anyOf: [definitions.Workflow, definitions.Component, AGENCY, RESOURCE],
    definitions,
  };
  return `${JSON.stringify(schema, refer, 2)}\n`;
}
