import { ToolError } from "../../core/errors.js";
import { compileText } from "../engine/fields.js";
import { TEXT } from "../format/schemas.js";
import { defineKind } from "./kind.js";

export const botReply = defineKind({
  key: "botReply",
  schema: { type: "object", description: "Answers a bot's message.", properties: { text: TEXT }, required: ["text"] },
  compile(_, field) {
    const render = compileText(field.at("text"));

    return async (scope) => {
      const { services } = scope.run;
      if (!services.reply) throw new ToolError("botReply has no message to answer. Run the workflow with a bot input.");
      const text = render(scope);
      await services.reply(text, scope.call);
      return { success: true, text };
    };
  },
});
