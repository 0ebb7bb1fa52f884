import { Check, Errors } from "typebox/schema";
import { toJson } from "./json.js";

/** What is wrong with a value, one phrase a fault, each starting with the key. Load this module on first use. */
export function findFaults(schema: object, given: unknown): string[] {
  if (Check(schema, given)) return [];
  // The library knows a long integer only as a double.
  const value = JSON.parse(toJson(given));
  return Errors(schema, value)[1].flatMap((error) => {
    const path = error.instancePath.split("/").slice(1);
    if (error.keyword === "required") {
      return error.params.requiredProperties.map((key) => `${[...path, key].join(".")} is missing`);
    }
    const fault = error.keyword === "enum" ? `must be one of ${error.params.allowedValues.join(", ")}` : error.message;
    return `${path.join(".") || "the value"} ${fault}`;
  });
}
