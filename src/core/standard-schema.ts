// Schemas of libraries such as Zod, through the two interfaces of https://standardschema.dev.

import { messageOf, UsageError } from "./errors.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly jsonSchema: { readonly input: (options: { target: "draft-2020-12" }) => Record<string, unknown> };
  };
}

export function isStandardSchema(schema: unknown): schema is StandardSchema {
  return "~standard" in Object(schema);
}

/** `what` names the schema in an error. */
export function jsonSchemaOf({ "~standard": standard }: StandardSchema, what: string): Record<string, unknown> {
  if (!standard.jsonSchema)
    throw new UsageError(`${what} cannot be turned into a JSON Schema. Use Zod 4.2 or later, or give a JSON Schema.`);
  try {
    const { $schema: _, ...schema } = standard.jsonSchema.input({ target: "draft-2020-12" });
    return schema;
  } catch (error) {
    throw new UsageError(`${what} cannot be turned into a JSON Schema: ${messageOf(error)}`);
  }
}

/** The value as the schema gives it, with its defaults and transforms, or what is wrong with it. */
export async function parseWith(
  schema: StandardSchema,
  given: unknown,
): Promise<{ value?: unknown; faults: string[] }> {
  const result = await schema["~standard"].validate(given);
  if (!result.issues) return { value: result.value, faults: [] };
  const faults = result.issues.map(({ message, path = [] }) => {
    const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
    return `${keys.join(".") || "the value"}: ${message}`;
  });
  return { faults };
}
