import { Check, Errors } from "typebox/schema";

/** What is wrong with a value, one phrase a fault, each starting with the key. Load this module on first use. */
export function findFaults(schema: object, value: unknown): string[] {
  if (Check(schema, value)) return [];
  return Errors(schema, value)[1].flatMap((error) => {
    const path = error.instancePath.split("/").slice(1);
    if (error.keyword === "required") {
      return error.params.requiredProperties.map((key) => `${[...path, key].join(".")} is missing`);
    }
    const fault = error.keyword === "enum" ? `must be one of ${error.params.allowedValues.join(", ")}` : error.message;
    return `${path.join(".") || "the value"} ${fault}`;
  });
}
