import type { XStatic } from "typebox/schema";
import { objectOf } from "../../../core/index.js";
import { about, FLAG, INTEGER, NO_EFFECT, TEXT, TEXT_MAP, TEXTS } from "../../../workflow/index.js";

const PARAMETER = objectOf([], {
  type: about(TEXT, "A JSON type; `string` by default."),
  description: about(TEXT, "What the model is told of it."),
  required: about(FLAG, "The model must give it."),
  enum: about(TEXTS, "The values that are allowed."),
  default: { description: "The default that the model is told of." },
  itemsType: about(TEXT, "For an array: the type of its items; `string` by default."),
});

const TOOL = objectOf(["name"], {
  name: about(TEXT, "The name that the model calls."),
  description: about(TEXT, "What the model is told of the tool."),
  parameters: { type: "object", additionalProperties: PARAMETER },
  script: {
    type: "string",
    description: "The actionId of the resource that a call runs. It reads the parameters with `get`.",
  },
  mcp: {
    type: "object",
    properties: {
      server: about(TEXT, "In place of `script`: an MCP server's program, started in the sandbox for each call."),
      args: about(TEXTS, "Its arguments."),
      env: about(TEXT_MAP, "Its variables."),
      transport: about(TEXT, "Not read: `url` chooses Streamable HTTP."),
      url: about(TEXT, "An MCP server's address, in place of `server`."),
    },
  },
});

export const CHAT = objectOf([], {
  model: about(TEXT, "The agent's by default. If the backend lacks it, the agent's model answers, with a warning."),
  system: about(TEXT, "The system prompt."),
  role: about(TEXT, "The role of `prompt`; `user` by default."),
  prompt: about(TEXT, "The message to answer."),
  scenario: {
    type: "array",
    items: {
      type: "object",
      properties: {
        role: about(
          TEXT,
          "System entries go first. Others follow the prompt, or lead in if the last is the assistant's.",
        ),
        prompt: about(TEXT, "The entry's text."),
        name: about(TEXT, `${NO_EFFECT}only the role and the prompt are sent.`),
      },
    },
  },
  messages: { description: "Earlier messages with a role and a content: a list, or JSON text." },
  files: { ...TEXTS, description: "Images, by path or by upload." },
  jsonResponse: about(FLAG, "The reply must be a JSON object."),
  jsonResponseKeys: about(TEXTS, "The keys to keep of that object."),
  jsonSchema: {
    type: "object",
    description: "A JSON Schema that the reply must fit. The model is told of a miss, and has three tries in all.",
  },
  tools: { type: "array", items: TOOL },
  componentTools: about(TEXTS, "Components that the model may call."),
  maxToolRounds: about(
    { type: "integer", minimum: 1 },
    "The resource fails if the model still calls tools after these; 5 by default.",
  ),
  temperature: about({ type: "number" }, "The sampling temperature."),
  maxTokens: about(INTEGER, "The longest reply."),
  contextLength: { ...INTEGER, description: `${NO_EFFECT}the model's own is used.` },
  streaming: { ...FLAG, description: `${NO_EFFECT}the output is always the whole reply.` },
});

export type ChatSpec = XStatic<typeof CHAT>;
export type ChatToolSpec = Omit<XStatic<typeof TOOL>, "parameters"> & {
  parameters?: Record<string, XStatic<typeof PARAMETER>>;
};
