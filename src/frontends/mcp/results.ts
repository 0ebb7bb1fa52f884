import type { CallToolResult } from "@modelcontextprotocol/server";
import { isRecord, type ObjectSchema, objectOf, type Tool, type ToolResult } from "../../core/index.js";
import { findFaults } from "../../core/validate.js";

/** Some clients show their model the data alone, so it holds the text too. */
interface OutputForm {
  schema: ObjectSchema;
  dataOf(result: ToolResult): unknown;
}

const [TEXT, INTEGER] = [{ type: "string" }, { type: "integer" }] as const;

const CHANGE: OutputForm = {
  schema: objectOf(["text", "files"], {
    text: TEXT,
    files: {
      type: "array",
      items: objectOf(["path", "added", "removed"], { path: TEXT, added: INTEGER, removed: INTEGER }),
    },
  }),
  dataOf: ({ text, details: { diffs = [] } }) => ({ text, files: diffs.map(({ diff: _, ...file }) => file) }),
};

/** The built-in tools whose results are more than a text. */
const FORMS: Record<string, OutputForm> = {
  write_file: CHANGE,
  edit_file: CHANGE,
  bash_exec: {
    schema: objectOf(["text"], { text: TEXT, status: TEXT, exit_code: INTEGER, job_id: INTEGER }),
    dataOf: ({ text, details: { status, code, job_id } }) => ({ text, status, exit_code: code ?? undefined, job_id }),
  },
  http_request: {
    schema: objectOf(["text"], { text: TEXT, status: INTEGER }),
    dataOf: ({ text, details: { status } }) => ({ text, status }),
  },
};

export function outputFormOf({ name, outputSchema }: Tool): OutputForm | undefined {
  if (outputSchema) return { schema: outputSchema, dataOf: ({ details }) => details.value };
  return Object.hasOwn(FORMS, name) ? FORMS[name] : undefined;
}

export function toResult(tool: Tool, result: ToolResult): CallToolResult {
  const { ok, text, images = [] } = result;
  const pictures = images.map(({ mediaType, data }) => ({ type: "image" as const, mimeType: mediaType, data }));
  const content = [{ type: "text" as const, text }, ...pictures];
  const form = outputFormOf(tool);
  // A workflow's result is data, but has no schema.
  const { value } = result.details;
  if (!form) return { content, isError: !ok, ...(isRecord(value) && { structuredContent: value }) };
  const data = JSON.parse(JSON.stringify(form.dataOf(result) ?? null));
  const [fault] = findFaults(form.schema, data);
  if (!fault) return { content, structuredContent: data, isError: !ok };
  const note = {
    type: "text" as const,
    text: `[The tool ran, but its result does not fit its output schema: ${fault}.]`,
  };
  return { content: ok ? [...content, note] : content, isError: true };
}
