import { objectOf, ToolError, toBoolean } from "../../core/index.js";
import { isMap, memberOf, textOf } from "../../expr/values.js";
import { compileText, compileValue } from "../engine/fields.js";
import { TEXT, TEXT_MAP } from "../format/schemas.js";
import { defineKind } from "./kind.js";

/** The `_meta` maps that an author wrote. One that came as data, as in an echoed body, must not set a header. */
export const AUTHORED = new WeakSet<object>();

export const apiResponse = defineKind({
  key: "apiResponse",
  description: "The answer to the caller. It may stand alone or beside an action.",
  schema: objectOf([], {
    success: { type: ["boolean", "string"] },
    response: {},
    headers: TEXT_MAP,
    statusCode: { type: ["integer", "string"] },
    model: TEXT,
    backend: TEXT,
  }),
  isInstant: true,
  compile(spec, field) {
    const success = spec.success === undefined ? () => true : compileValue(field.at("success"));
    const response = compileValue(field.at("response"));
    const headers = field
      .at("headers")
      .entries()
      .map(([name, value]) => [name, compileValue(value)] as const);
    const statusCode = compileValue(field.at("statusCode"));
    const [model, backend] = [compileText(field.at("model")), compileText(field.at("backend"))];
    const writesMeta = isMap(field.at("response", "_meta").value);
    const hasMeta = spec.headers ?? spec.statusCode ?? spec.model ?? spec.backend;

    return (scope) => {
      const output = { success: toBoolean(success(scope)) ?? false, data: response(scope) };
      if (writesMeta) AUTHORED.add(memberOf(output.data, "_meta") as object);
      if (!hasMeta) return output;
      const _meta = {
        headers: Object.fromEntries(headers.map(([name, value]) => [name, textOf(value(scope))])),
        statusCode: Number(statusCode(scope)) || undefined,
        model: model(scope) || undefined,
        backend: backend(scope) || undefined,
      };
      AUTHORED.add(_meta);
      return { ...output, _meta };
    };
  },
});

export const botReply = defineKind({
  key: "botReply",
  description: "Answers a bot's message.",
  schema: objectOf(["text"], { text: TEXT }),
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
