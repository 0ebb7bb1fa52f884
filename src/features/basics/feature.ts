import { defineTool, objectOf, type Tool, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";
import { recap } from "./recap.js";
import { todo } from "./todo.js";
import { toolCall, toolSearch } from "./tool-search.js";

/** The plan, questions to the user, what the agent knows of itself, and the way to every other tool. */
export const basics: Feature = ({ host, registry, features }) => ({
  tools: [todo(host), secretNames(host), ask(), toolSearch(registry, features), toolCall, identityGet(host)],
  ...recap(host),
  remindsSubagents: true,
});

const ask = (): Tool =>
  defineTool({
    name: "ask",
    description: "Ask the user a question that only they can answer, and wait.",
    parameters: objectOf(["question"], {
      question: { type: "string", minLength: 1 },
      options: { type: "array", items: { type: "string" } },
    }),
    aliases: ["ask_user", "question"],
    synonyms: { question: ["text", "prompt", "message"], options: ["choices"] },
    clearance: "none",
    annotations: { loopOnly: true },
    advertised: (turn) => turn.ask !== undefined,

    async run({ question, options = [] }, call) {
      const answer = await call.ask(question, options);
      if (answer === undefined)
        throw new ToolError("Nobody is there to answer. Decide yourself, and say what you assumed.");
      return `The user answered: ${answer}`;
    },
  });

const secretNames = ({ secrets }: Host): Tool =>
  defineTool({
    name: "secrets",
    description: "List the names of the secrets that are masked in results. Values are never shown.",
    parameters: { type: "object", properties: {} },
    clearance: "none",
    run() {
      secrets.refresh();
      return secrets.names().join("\n") || "No secrets are known.";
    },
  });

const identityGet = ({ settings }: Host): Tool =>
  defineTool({
    name: "identity_get",
    description: "Get this agent's own name, email and postal address.",
    parameters: { type: "object", properties: {} },
    clearance: "read",

    run() {
      // Picked by name, so that the accounts stay out, and so does any field added later.
      const { name, email, address } = settings.identity;
      const lines = Object.entries({ name, email, address }).flatMap(([field, text]) =>
        text ? `${field}: ${text}` : [],
      );
      return lines.join("\n") || "No identity configured for this agent.";
    },
  });
