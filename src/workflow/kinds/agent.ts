import { ToolError } from "../../core/errors.js";
import { textOf } from "../../expr/values.js";
import { compileValue } from "../engine/fields.js";
import { createRequest } from "../engine/request.js";
import { deeper, runWorkflow } from "../engine/run.js";
import { unknown } from "../format/graph.js";
import { TEXT } from "../format/schemas.js";
import { defineKind } from "./kind.js";

export const agent = defineKind({
  key: "agent",
  schema: {
    type: "object",
    description: "Calls another agent of the same agency.",
    properties: { name: TEXT, params: { type: "object" } },
    required: ["name"],
  },
  compile({ name }, field) {
    field.findings.references.push({ to: "agent", field: field.at("name") });
    const params = compileValue(field.at("params"));

    return async (scope) => {
      const { agency, services, session } = scope.run;
      if (!agency)
        throw new ToolError(`The agent ${name} can be called only inside an agency. Run the agency instead.`);
      const workflow = agency.agents.get(name);
      if (!workflow) throw new ToolError(unknown("agent", name, agency.agents));
      const request = createRequest({ body: { ...(params(scope) as object) } });
      const { data, success } = await runWorkflow(workflow, {
        agency,
        services,
        session,
        request,
        call: scope.call,
        depth: deeper(scope),
      });
      if (!success) throw new ToolError(`The agent ${name} reported a failure: ${textOf(data)}`);
      return data;
    };
  },
});
