import { formatBytes, type Image, type Message, type ModelRequest, ToolError, tryJson } from "../../../core/index.js";
import { isMap, textOf } from "../../../expr/values.js";
import { imageTypeOf } from "../../../host/files/signatures.js";
import { uploadOf } from "../../../workflow/engine/request.js";
import { compileData, compileText, type Evaluate, type Field, type Scope } from "../../../workflow/index.js";
import type { ChatSpec } from "./schema.js";

type ChatMessages = Pick<ModelRequest, "system" | "messages">;

interface Entry {
  role: string;
  text: string;
  images?: Image[];
}

/** The system prompt, then the history, the prompt and the rest of the scenario. */
export function compileMessages(spec: ChatSpec, field: Field): Evaluate<Promise<ChatMessages>> {
  const system = compileText(field.at("system"));
  const prompt = compileEntry(field);
  const scenario = field.items("scenario").map(compileEntry);
  const history = compileData(field.at("messages"));
  const files = compileData(field.at("files"));

  return async (scope) => {
    const paths = [files(scope)].flat(2).map(textOf).filter(Boolean);
    const images = await Promise.all(paths.map((path) => readImage(path, scope)));
    const own = [...historyOf(history(scope)), { ...prompt(scope), images }];
    const staged = scenario.map((entry) => entry(scope));
    // A model cannot answer its own last word, so such a scenario is the lead-in.
    const leadsIn = staged.findLast(({ role }) => role !== "system")?.role === "assistant";
    const entries = (leadsIn ? [...staged, ...own] : [...own, ...staged]).filter(
      ({ text, images }) => text || images?.length,
    );
    const messages = entries.filter(({ role }) => role !== "system").map(toMessage);
    if (messages.length === 0) throw new ToolError("The prompt is empty. Give the input that it is made from.");
    const orders = entries.filter(({ role }) => role === "system").map(({ text }) => text);
    return { system: [system(scope), ...orders, jsonOrder(spec)].filter(Boolean).join("\n\n"), messages };
  };
}

function compileEntry(field: Field): Evaluate<Entry> {
  const [role, text] = [compileText(field.at("role")), compileText(field.at("prompt"))];
  return (scope) => ({ role: role(scope).toLowerCase(), text: text(scope) });
}

function historyOf(value: unknown): Entry[] {
  if (value === null || value === "") return [];
  const list = typeof value === "string" ? tryJson(value) : value;
  if (!Array.isArray(list) || !list.every(isMap))
    throw new ToolError('messages is not a list of messages. Give one such as [{"role": "user", "content": "Hi"}].');
  return list.map(({ role, content, prompt }) => ({
    role: textOf(role).toLowerCase(),
    text: textOf(content ?? prompt),
  }));
}

function toMessage({ role, text, images }: Entry): Message {
  if (role === "assistant") return { role, text, calls: [] };
  return { role: "user", text, ...(images?.length ? { images } : {}) };
}

function jsonOrder({ jsonResponse, jsonResponseKeys: keys = [], jsonSchema }: ChatSpec): string {
  if (jsonSchema) return `Answer with JSON that fits this schema, and nothing else.\n${JSON.stringify(jsonSchema)}`;
  if (!jsonResponse) return "";
  return `Answer with one JSON object and nothing else.${keys.length > 0 ? ` Its keys: ${keys.join(", ")}.` : ""}`;
}

async function readImage(name: string, scope: Scope): Promise<Image> {
  const { host } = scope.run.services;
  const bytes = await host.files.readBytes(uploadOf(scope, name)?.path ?? name, scope.call);
  const mediaType = imageTypeOf(bytes);
  if (!mediaType) throw new ToolError(`${name} is not a PNG, JPEG, GIF or WebP image. Put text in the prompt instead.`);
  const maxMb = host.settings.tools.read.max_image_mb;
  if (maxMb > 0 && bytes.length > maxMb * 1024 * 1024)
    throw new ToolError(
      `${name} is ${formatBytes(bytes.length)}, over the ${maxMb} MB of max_image_mb. Scale it down.`,
    );
  return { mediaType, data: bytes.toString("base64") };
}
