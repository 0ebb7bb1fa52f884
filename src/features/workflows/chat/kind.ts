import { isRecord, ModelError, parseArguments, tryJson } from "../../../core/index.js";
import { compileText, defineKind, type Kind } from "../../../workflow/index.js";
import { type ChatParts, converse } from "./converse.js";
import { compileMessages } from "./messages.js";
import { CHAT } from "./schema.js";
import { compileTools } from "./tools.js";

export const chatKind = (parts: ChatParts): Kind =>
  defineKind({
    key: "chat",
    description: "Asks a language model.",
    schema: CHAT,
    timeout: { ms: 60_000, variable: "CHAT_TIMEOUT" },
    compile(spec, field) {
      const { jsonResponse: json, temperature, maxTokens: maxOutputTokens, maxToolRounds: maxRounds = 5 } = spec;
      const modelName = compileText(field.at("model"));
      const messages = compileMessages(spec, field);
      const tools = compileTools(field);

      return async (scope) => {
        const wanted = { name: modelName(scope) || undefined, llm: scope.run.workflow?.config.llm };
        const options = { wanted, json, temperature, maxOutputTokens, maxRounds, tools: tools(scope) };
        try {
          const { reply, model } = await converse({ ...options, ...(await messages(scope)) }, scope, parts);
          if (!json) return { message: { role: "assistant", content: reply.text }, model: model.name };
          const output = await readJson(reply.text, spec.jsonResponseKeys);
          const item = scope.item?.all[scope.item.index];
          return isRecord(output) && isRecord(item) ? { ...output, ...item } : output;
        } catch (error) {
          if (error instanceof ModelError && !json) return { error: error.message };
          throw error;
        }
      };
    },
  });

/** The reply's object, cut down to `keys` if it has any of them. */
async function readJson(text: string, keys: string[] = []): Promise<unknown> {
  if (text.trim() === "null") return null;
  const parsed = tryJson(text) ?? (await findObject(text));
  if (!isRecord(parsed)) return { error: "The reply is not a JSON object.", content: text, raw: text };
  const listed = Object.entries(parsed).filter(([key]) => keys.includes(key));
  return listed.length > 0 ? Object.fromEntries(listed) : parsed;
}

/** Small models wrap it in a fence or a sentence, and write it as loosely as a call's arguments. */
async function findObject(text: string): Promise<unknown> {
  const fenced = /^```(?:json)?\s*(\{.*)^```/ims.exec(text)?.[1] ?? text;
  const braced = fenced.slice(fenced.indexOf("{"), fenced.lastIndexOf("}") + 1);
  return tryJson(braced) ?? (braced.includes(":") ? parseArguments(braced).catch(() => undefined) : undefined);
}
