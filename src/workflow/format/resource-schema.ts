import { objectOf } from "../../core/index.js";
import type { Kind } from "../kinds/kind.js";
import { AGENCY, COMPONENT, DURATION, RESOURCE, WORKFLOW } from "./schemas.js";

/** The schemas of a resource and its parts, given the kinds that there are. */
export function resourceSchemas(kinds: Kind[]): { actions: object; steps: object; resource: object } {
  const actions = Object.fromEntries(
    kinds.map(({ key, description, schema: { type, ...schema } }) => [
      key,
      { type, description, ...schema, properties: { timeout: DURATION, ...schema.properties } },
    ]),
  );

  const steps = {
    type: "array",
    items: { type: ["string", "object"], description: "An expression, or one action.", properties: actions },
  };

  const resource = objectOf(["actionId"], { ...RESOURCE, before: steps, after: steps, ...actions });

  return { actions, steps, resource };
}

/** The schemas that validation uses, as one document for editors. A schema used twice is written once. */
export function publishedSchema(kinds: Kind[]): string {
  const { actions, steps, resource } = resourceSchemas(kinds);
  const resources = { type: "array", items: resource };
  const definitions: Record<string, object> = {
    Workflow: { ...WORKFLOW, properties: { ...WORKFLOW.properties, resources } },
    Component: { ...COMPONENT, properties: { ...COMPONENT.properties, resources } },
    Agency: AGENCY,
    Resource: resource,
    Steps: steps,
    ...actions,
  };
  const names = new Map(Object.entries(definitions).map(([name, schema]) => [schema as unknown, name]));
  function refer(this: unknown, _: string, value: unknown): unknown {
    return this !== definitions && names.has(value) ? { $ref: `#/definitions/${names.get(value)}` } : value;
  }
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A kdeps.io/v1 workflow, component, agency or resource",
    anyOf: [definitions.Workflow, definitions.Component, AGENCY, resource],
    definitions,
  };
  return `${JSON.stringify(schema, refer, 2)}\n`;
}
