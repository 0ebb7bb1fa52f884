import { ToolError } from "../../core/errors.js";
import { compileData } from "../engine/fields.js";
import type { Kind } from "./kind.js";

/** A kind of the format that Handloom does not have. Its files load, and it fails by name when a run reaches it. */
export function lacking(key: string): Kind {
  const message = `Handloom has no ${key} resources. Do this step with another kind.`;
  return {
    key,
    schema: { type: "object", description: "Not supported: it fails when reached.", additionalProperties: true },
    compile(_, field) {
      field.report("warning", message);
      // Its blocks are still checked, and still tell which request keys the workflow reads.
      compileData(field);
      return () => {
        throw new ToolError(message);
      };
    },
  };
}
