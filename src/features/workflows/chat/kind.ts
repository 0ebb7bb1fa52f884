import { fromJson, isRecord, type Message, ModelError, parseArguments } from "../../../core/index.js";
import { findFaults } from "../../../core/validate.js";
import { isMap, memberOf } from "../../../expr/values.js";
import { ActionError, compileText, defineKind, type Kind } from "../../../workflow/index.js";
import { type ChatParts, converse } from "./converse.js";
import { compileMessages } from "./messages.js";
import { CHAT, type ChatSpec } from "./schema.js";
import { compileTools } from "./tools.js";

const TRIES_FOR_A_SCHEMA = 3;
const CUT_OFF = "The reply was cut off at the output limit. Ask for less, or set maxTokens.";

export const chatKind = (parts: ChatParts): Kind =>
  defineKind({
    key: "chat",
    isUnwatched: ({ tools, componentTools }) => !tools && !componentTools,
    description: "Asks a language model.",
    output: {
      "By default": "`{message: {role, content}, model}`, with `truncated: true` if `maxTokens` cut it",
      "With `jsonResponse` or `jsonSchema`":
        "The reply's JSON. The current item's keys are written over an object's, except those in the schema",
    },
    schema: CHAT,
    timeout: { ms: 60_000, variable: "CHAT_TIMEOUT" },
    compile(spec, field) {
      const { jsonSchema, temperature, maxTokens: maxOutputTokens, maxToolRounds: maxRounds = 5 } = spec;
      const wantsJson = Boolean(spec.jsonResponse || jsonSchema);
      // A backend's JSON mode gives only objects.
      const json = jsonSchema ? (jsonSchema as { type?: unknown }).type === "object" : spec.jsonResponse;
      if (spec.jsonResponseKeys && !wantsJson)
        field.at("jsonResponseKeys").report("warning", "jsonResponseKeys has no effect without jsonResponse: true.");
      const modelName = compileText(field.at("model"));
      const messages = compileMessages(spec, field);
      const tools = compileTools(field);

      return async (scope) => {
        const wanted = { name: modelName(scope) || undefined, llm: scope.run.workflow?.config.llm };
        const options = { wanted, json, temperature, maxOutputTokens, maxRounds, tools: tools(scope) };
        const ask = converse({ ...options, ...(await messages(scope)) }, scope, parts);
        let correction: Message | undefined;
        for (let tries = 1; ; tries++) {
          const { reply, model } = await ask(correction).catch((error) => {
            throw error instanceof ModelError
              ? new ActionError(error.message, { retryAfterMs: error.retryAfterMs })
              : error;
          });
          const { text, truncated } = reply;
          const shown = { output: { content: text, raw: text } };
          if (truncated && (wantsJson || !maxOutputTokens)) throw new ActionError(CUT_OFF, shown);
          if (!wantsJson)
            return {
              message: { role: "assistant", content: text },
              model: model.name,
              ...(truncated && { truncated }),
            };

          const value = await readJson(text, json);
          const fault = faultOf(value, spec);
          if (!fault) return shape(value, spec, scope.item?.all[scope.item.index]);
          if (!jsonSchema || tries === TRIES_FOR_A_SCHEMA) throw new ActionError(fault, shown);
          correction = { role: "user", text: `${fault} Answer again, with only the corrected JSON.` };
        }
      };
    },
  });

function faultOf(value: unknown, { jsonSchema, jsonResponseKeys: keys = [] }: ChatSpec): string | undefined {
  if (jsonSchema) {
    const faults = value === undefined ? ["it is not JSON"] : findFaults(jsonSchema, value);
    return faults.length > 0 ? `The reply does not fit the schema: ${faults.join("; ")}.` : undefined;
  }
  if (value === null) return undefined;
  if (!isMap(value)) return "The reply is not a JSON object.";
  const hasSome = keys.length === 0 || keys.some((key) => Object.hasOwn(value, key));
  return hasSome ? undefined : `The reply has none of the keys ${keys.join(", ")}.`;
}

/** An object is cut down to the keys that were asked for, and gets those of its item, which yield to what a schema asks for. */
function shape(value: unknown, { jsonResponseKeys: keys = [], jsonSchema }: ChatSpec, item: unknown): unknown {
  if (!isMap(value)) return value;
  const listed = Object.entries(value).filter(([key]) => keys.length === 0 || keys.includes(key));
  const asked = listed.filter(([key]) => memberOf(memberOf(jsonSchema, "properties"), key));
  return { ...Object.fromEntries(listed), ...(isRecord(item) && item), ...Object.fromEntries(asked) };
}

/** Small models wrap it in a fence or a sentence, and write an object as loosely as a call's arguments. */
async function readJson(text: string, isObject = false): Promise<unknown> {
  const whole = fromJson(text);
  if (whole !== undefined) return whole;
  const fenced = /^```(?:json)?\s*([{[].*)^```/ims.exec(text)?.[1] ?? text;
  const list = isObject ? undefined : fromJson(fenced.slice(fenced.indexOf("["), fenced.lastIndexOf("]") + 1));
  const braced = fenced.slice(fenced.indexOf("{"), fenced.lastIndexOf("}") + 1);
  return list ?? fromJson(braced) ?? (braced.includes(":") ? parseArguments(braced).catch(() => undefined) : undefined);
}
