import { ToolError } from "../../core/index.js";
import { compileData } from "../engine/fields.js";
import { approval } from "./approval.js";
import { agent, component } from "./calls.js";
import type { Kind } from "./kind.js";
import { apiResponse, botReply } from "./responses.js";

/** The engine's own kinds, and those of the format that no feature provides. */
const OWN = [agent, apiResponse, approval, botReply, component, lacking("telephony"), lacking("vectorStore")];

/** Every kind of the format. After a change, `npx vitest run src/workflow/format -u` writes the published schema. */
export function allKinds(ofFeatures: Kind[]): Kind[] {
  return [...OWN, ...ofFeatures].sort((a, b) => (a.key < b.key ? -1 : 1));
}

/** A kind of the format that Handloom does not have. Its files load, and it fails by name when a run reaches it. */
function lacking(key: string): Kind {
  const message = `Handloom has no ${key} resources. Do this step with another kind.`;
  return {
    key,
    description: "Not supported: it fails when reached.",
    output: "None.",
    schema: { type: "object", additionalProperties: true },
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
