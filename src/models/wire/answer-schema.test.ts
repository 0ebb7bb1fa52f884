import { expect, test } from "vitest";
import { FORMATS } from "../../../test/support/formats.js";
import { refuse, wired } from "../../../test/support/wire.js";
import { closedSchema, openAiSchema } from "./answer-schema.js";

const schema = { type: "object", properties: { n: { type: "integer", minimum: 1 } }, required: ["n"] };
const closed = { type: "object", properties: { n: { type: "integer" } }, required: ["n"], additionalProperties: false };
const tools = [{ name: "read", description: "", parameters: { type: "object" } }];
const strict = { name: "answer", schema: closed, strict: true };

async function bodyOf(name, request, model) {
  const { send, requests } = await wired([FORMATS[name].stream()], {
    ...FORMATS[name].options,
    ...(model && { model }),
  });
  await send({ schema, tools, ...request });
  return requests[0].body;
}

test.each([
  ["chat", "gpt-5", { response_format: { type: "json_schema", json_schema: strict } }],
  ["responses", undefined, { text: { format: { type: "json_schema", ...strict } } }],
  ["anthropic", undefined, { output_config: { format: { type: "json_schema", schema: closed } } }],
  [
    "google",
    "gemini-3-pro",
    { generationConfig: { responseMimeType: "application/json", responseJsonSchema: schema } },
  ],
])("%s holds the model to the schema beside its tools", async (name, model, fields) => {
  expect(await bodyOf(name, {}, model)).toMatchObject(fields);
});

test.each([
  ["chat", "response_format"],
  ["ollama", "format"],
])("%s, where a schema rules out calls, gets it only once the answer is due", async (name, field) => {
  expect([field in (await bodyOf(name, {})), field in (await bodyOf(name, { isAnswerDue: true }))]).toEqual([
    false,
    true,
  ]);
});

test("a backend that refuses the schema is asked without it", async () => {
  const { send, requests } = await wired([
    refuse(400, { error: { message: "response_format is not supported" } }),
    FORMATS.chat.stream(),
  ]);
  await send({ schema });
  expect(requests.map(({ body }) => "response_format" in body)).toEqual([true, false]);
});

test.each([
  ["a map", { type: "object", additionalProperties: { type: "string" } }],
  ["any value", {}],
  ["a list of anything", { type: "array" }],
])("a schema that holds %s is not closed, which would change its meaning", (_, inner) => {
  const open = { type: "object", properties: { inner }, required: ["inner"] };
  expect([closedSchema(open), openAiSchema(open)]).toEqual([
    undefined,
    { name: "answer", schema: open, strict: false },
  ]);
});

test("an optional property is not made required", () => {
  expect(openAiSchema({ ...schema, required: [] }).strict).toBe(false);
});
