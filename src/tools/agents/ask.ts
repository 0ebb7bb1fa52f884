import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool } from "../../core/tool.js";

export const ask = (): Tool =>
  defineTool({
    name: "ask",
    description: "Ask the user a question that only they can answer, and wait.",
    parameters: {
      type: "object",
      properties: { question: { type: "string", minLength: 1 }, options: { type: "array", items: { type: "string" } } },
      required: ["question"],
    },
    aliases: ["ask_user", "question"],
    synonyms: { question: ["text", "prompt", "message"], options: ["choices"] },
    clearance: "none",
    advertised: (turn) => turn.ask !== undefined,

    async run({ question, options = [] }, call) {
      const answer = await call.ask(question, options);
      if (answer === undefined)
        throw new ToolError("Nobody is there to answer. Decide yourself, and say what you assumed.");
      return `The user answered: ${answer}`;
    },
  });
