// An answer that must be JSON and fit a schema. It loads only for a turn that has one.

import { Meta } from "typebox/schema";
import {
  fromJson,
  isRecord,
  isStandardSchema,
  jsonSchemaOf,
  ModelError,
  parseWith,
  tryJson,
  UsageError,
} from "../core/index.js";
import { findFaults } from "../core/validate.js";

const MAX_TRIES = 3;
const MAX_FAULTS = 10;
const USUAL_DRAFTS = ["https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#"];

export interface AnswerForm {
  schema: object;
  /** What the model is told before the prompt. */
  instruction: string;
  /** What to send back about an answer, if anything. Throws once the model has had its tries. */
  objectTo(answer: string): Promise<string | undefined>;
  /** Set once an answer fits. */
  accepted?: { answer: string; value: unknown };
}

/** Takes a JSON Schema or a Standard Schema, and throws if it is neither. */
export function answerForm(given: object): AnswerForm {
  const schema = isStandardSchema(given) ? jsonSchemaOf(given, "The schema") : checked(given);
  let tries = 0;

  async function parse(value: unknown): Promise<{ value?: unknown; faults: string[] }> {
    if (value === undefined) return { faults: ["it is not JSON"] };
    return isStandardSchema(given) ? parseWith(given, value) : { value, faults: findFaults(schema, value) };
  }

  const form: AnswerForm = {
    schema,
    instruction: `Your final answer to the next message must be JSON alone, and fit this JSON Schema:\n${JSON.stringify(schema)}`,
    async objectTo(text) {
      const answer = text.trim().replace(/^```\w*\s*\n(.*?)\s*```$/s, "$1");
      // A schema's own library knows only plain numbers.
      const { value, faults } = await parse(isStandardSchema(given) ? tryJson(answer) : fromJson(answer));
      form.accepted = faults.length === 0 ? { answer, value } : undefined;
      if (form.accepted) tries = 0;
      if (form.accepted) return undefined;
      const why = faults.slice(0, MAX_FAULTS).join("; ");
      if (++tries >= MAX_TRIES)
        throw new ModelError(`After ${tries} tries the answer does not fit the schema: ${why}.`);
      return `That answer does not fit the schema: ${why}. Give it again, as JSON alone.`;
    },
  };
  return form;
}

/** A slip such as an unknown type would let every answer pass. */
function checked(schema: unknown): object {
  if (!isRecord(schema)) throw new UsageError('The schema must be a JSON object, such as {"type": "object"}.');
  const metas: Record<string, object> = Meta;
  const drafts = typeof schema.$schema === "string" && metas[schema.$schema] ? [schema.$schema] : USUAL_DRAFTS;
  const faults = drafts.map((draft) => findFaults(metas[draft] as object, schema)[0]);
  if (faults.every(Boolean)) throw new UsageError(`The schema is not a valid JSON Schema: ${faults[0]}.`);
  const known = ["type", "properties", "items", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "required"];
  if (!known.some((key) => key in schema))
    throw new UsageError('The schema has no "type", so every answer would fit it. Give a JSON Schema, not an example.');
  return schema;
}
