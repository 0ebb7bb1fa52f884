import { objectOf, ToolError, toBoolean } from "../../core/index.js";
import { isMap, memberOf, textOf } from "../../expr/values.js";
import { compileHtml, compileText, compileValue } from "../engine/fields.js";
import { about, TEXT, TEXT_MAP } from "../format/schemas.js";
import { defineKind } from "./kind.js";

/** The `_meta` maps that an author wrote. One that came as data, as in an echoed body, must not set a header. */
export const AUTHORED = new WeakSet<object>();

const MARKUP = /^[\w.-]+\/(html|([\w.-]+\+)?xml)\b/i;

export const apiResponse = defineKind({
  key: "apiResponse",
  isUnwatched: () => true,
  description: "The answer to the caller. It may stand alone or beside an action.",
  output: "`{success, data}`. As a run's result, only `data` is given.",
  schema: objectOf([], {
    success: about({ type: ["boolean", "string"] }, "True by default. False makes the run a failure."),
    response: { description: "The data. A call such as `get('a')` needs no braces." },
    headers: about(TEXT_MAP, "Headers of the HTTP response."),
    statusCode: about({ type: ["integer", "string"] }, "The HTTP status."),
    model: about(TEXT, "Only copied to the output's `_meta`."),
    backend: about(TEXT, "Only copied to the output's `_meta`."),
  }),
  isInstant: true,
  compile(spec, field) {
    const success = spec.success === undefined ? () => true : compileValue(field.at("success"));
    const type = Object.entries(spec.headers ?? {}).find(([name]) => /^content-type$/i.test(name))?.[1];
    const isMarkup = MARKUP.test(String(type)) && typeof spec.response === "string" && spec.response.includes("{{");
    const response = (isMarkup ? compileHtml : compileValue)(field.at("response"));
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
  isUnwatched: () => true,
  description: "Answers a bot's message.",
  output: "`{success, text}`.",
  schema: objectOf(["text"], { text: about(TEXT, "The reply, which is printed.") }),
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
