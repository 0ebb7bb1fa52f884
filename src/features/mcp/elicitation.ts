// A server's form, as one question for each of its fields.

import type { ElicitRequest, ElicitResult } from "@modelcontextprotocol/client";
import { type Call, coerce, foldName, isRecord, lines, type Schema } from "../../core/index.js";
import { findFaults } from "../../core/validate.js";

const MAX_TRIES = 3;
const [DECLINE, SKIP] = ["Decline", "Leave empty"];

type Field = Schema & { title?: string; enumNames?: string[]; oneOf?: Choice[]; anyOf?: Choice[]; items?: Field };
type Choice = { const: unknown; title?: string };

/** `asker` says who wants to know, so that no server can pass its question off as Handloom's. */
export async function elicit(params: ElicitRequest["params"], asker: string, ask: Call["ask"]): Promise<ElicitResult> {
  const heading = `${asker} asks: ${params.message}`;
  const fields = params.mode === "url" ? [] : Object.entries(params.requestedSchema.properties);
  if (params.mode === "url" || fields.length === 0) {
    const page = params.mode === "url" && `Open this page yourself, if you trust it: ${params.url}`;
    const answer = await ask(lines(heading, page), ["Accept", DECLINE]);
    if (answer === undefined) return { action: "cancel" };
    return /^(accept|yes)$/i.test(answer) ? { action: "accept", ...(!page && { content: {} }) } : { action: "decline" };
  }
  const content: Record<string, unknown> = {};
  for (const [key, field] of fields) {
    const isRequired = params.requestedSchema.required?.includes(key) ?? false;
    const outcome = await askField(heading, { title: key, ...field } as Field, isRequired, ask);
    if (typeof outcome === "string") return { action: outcome };
    if (outcome.value !== undefined) content[key] = outcome.value;
  }
  return { action: "accept", content: content as ElicitResult["content"] };
}

async function askField(
  heading: string,
  field: Field,
  isRequired: boolean,
  ask: Call["ask"],
): Promise<{ value?: unknown } | "decline" | "cancel"> {
  const isList = field.type === "array";
  const choices = choicesOf(isList ? (field.items ?? {}) : field);
  const titles = choices.map(({ title }) => title);
  const usual = field.default === undefined ? [] : [`Keep the default, ${String(field.default)}`];
  const options = [...usual, ...(isList ? [] : titles), ...(isRequired ? [] : [SKIP]), DECLINE];
  const hint = isList && `Any of these, with commas between: ${titles.join(", ")}`;
  const label = [field.title, field.description].filter(Boolean).join(": ");
  const meant = (text: string): unknown =>
    choices.find(({ title, value }) => [title, String(value)].some((each) => foldName(each) === foldName(text)))
      ?.value ?? text;

  let fault: string | undefined;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const answer = await ask(lines(heading, label, hint, fault && `That will not do: ${fault}.`), options);
    if (answer === undefined) return "cancel";
    if (answer === DECLINE) return "decline";
    if (usual.includes(answer)) return { value: field.default };
    if (answer === SKIP && !isRequired) return {};
    const value = coerce(field, isList ? answer.split(",").map((each) => meant(each.trim())) : meant(answer));
    [fault] = findFaults(field, value);
    if (!fault) return { value };
  }
  return "cancel";
}

function choicesOf({
  type,
  enum: values,
  enumNames,
  oneOf,
  anyOf = oneOf,
}: Field): { title: string; value: unknown }[] {
  if (type === "boolean") return [true, false].map((value) => ({ title: value ? "Yes" : "No", value }));
  if (values) return values.map((value, index) => ({ title: enumNames?.[index] ?? String(value), value }));
  return (anyOf ?? []).filter(isRecord).map((each) => ({ title: each.title ?? String(each.const), value: each.const }));
}
