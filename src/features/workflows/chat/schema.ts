import type { XStatic } from "typebox/schema";
import { objectOf } from "../../../core/index.js";
import { FLAG, INTEGER, NO_EFFECT, TEXT, TEXT_MAP, TEXTS } from "../../../workflow/index.js";

const PARAMETER = objectOf([], {
  type: TEXT,
  description: TEXT,
  required: FLAG,
  enum: TEXTS,
  default: {},
  itemsType: TEXT,
});

const TOOL = objectOf(["name"], {
  name: TEXT,
  description: TEXT,
  parameters: { type: "object", additionalProperties: PARAMETER },
  script: { type: "string", description: "The actionId of the resource that a call runs." },
  mcp: { type: "object", properties: { server: TEXT, args: TEXTS, env: TEXT_MAP, transport: TEXT, url: TEXT } },
});

export const CHAT = objectOf([], {
  model: TEXT,
  system: TEXT,
  role: TEXT,
  prompt: TEXT,
  scenario: { type: "array", items: { type: "object", properties: { role: TEXT, prompt: TEXT, name: TEXT } } },
  messages: { description: "Earlier messages with a role and a content: a list, or JSON text." },
  files: { ...TEXTS, description: "Paths of images." },
  jsonResponse: FLAG,
  jsonResponseKeys: TEXTS,
  jsonSchema: {
    type: "object",
    description: "A JSON Schema that the reply must fit. On a miss, the model is asked again.",
  },
  tools: { type: "array", items: TOOL },
  componentTools: TEXTS,
  maxToolRounds: { type: "integer", minimum: 1 },
  temperature: { type: "number" },
  maxTokens: INTEGER,
  contextLength: { ...INTEGER, description: `${NO_EFFECT}the model's own is used.` },
  streaming: { ...FLAG, description: `${NO_EFFECT}the output is always the whole reply.` },
});

export type ChatSpec = XStatic<typeof CHAT>;
export type ChatToolSpec = Omit<XStatic<typeof TOOL>, "parameters"> & {
  parameters?: Record<string, XStatic<typeof PARAMETER>>;
};
