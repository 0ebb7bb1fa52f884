// What the vendors answer with a 400, in their words. Every mock of a vendor applies these.
import { imageDimensionsFromData } from "image-dimensions";

const NEWEST_CLAUDE = /(opus|sonnet)-5-\d|fable/;

function* valuesIn(value) {
  yield value;
  if (value && typeof value === "object") for (const inner of Object.values(value)) yield* valuesIn(inner);
}

/** Every vendor wants each call answered before the next reply, and no result without its call. */
function* unpaired(steps) {
  const open = new Set();
  for (const { calls = [], result, isOther } of [...steps, { isOther: true }]) {
    if (isOther && open.size > 0) yield `No tool output found for function call ${[...open][0]}`;
    if (result && !open.delete(result)) yield `No tool call found for function call output with call_id ${result}`;
    for (const id of calls) open.add(id);
  }
}

/** The newest Claude models take thinking back only after the very tools, system prompt and messages that it followed. */
function* unbound({ model, system, tools, messages }, earlier) {
  const key = (...parts) => JSON.stringify(parts, (name, value) => (name === "cache_control" ? undefined : value));
  const known = earlier.map((each) => key(each.system, each.tools, each.messages));
  for (const [index, { content }] of NEWEST_CLAUDE.test(model) ? messages.entries() : []) {
    if (content.some(({ signature }) => signature) && !known.includes(key(system, tools, messages.slice(0, index))))
      yield `messages.${index}.content.0: Invalid \`signature\` in \`thinking\` block`;
  }
}

function* anthropic(body, earlier) {
  yield* unbound(body, earlier);
  yield* unpaired(
    body.messages.flatMap(({ role, content }) => [
      { isOther: role === "assistant" },
      ...content.map(({ id, tool_use_id }) => ({ calls: id && [id], result: tool_use_id })),
    ]),
  );
  const blocks = [...valuesIn(body)].filter((value) => value?.type);
  const images = blocks.filter(({ type }) => type === "image");
  for (const { source } of images) {
    const { width = 0, height = 0, type } = imageDimensionsFromData(Buffer.from(source.data, "base64")) ?? {};
    const limit = images.length > 20 ? 2000 : 8000;
    if (Math.max(width, height) > limit)
      yield `At least one of the image dimensions exceed max allowed size: ${limit} pixels`;
    if (source.data.length > 5 * 2 ** 20) yield "image exceeds 5 MB maximum";
    if (type && source.media_type !== `image/${type}`) yield "Image does not match the provided media type";
  }
  for (const { type, text, is_error, content } of blocks) {
    if (type === "text" && !text.trim()) yield "text content blocks must be non-empty";
    if (is_error && content.some((block) => block.type !== "text"))
      yield "all content must be type `text` if `is_error` is true";
  }
  if (blocks.filter(({ cache_control }) => cache_control).length > 4)
    yield "A maximum of 4 blocks with cache_control may be provided";
  if (body.max_tokens <= body.thinking?.budget_tokens)
    yield "`max_tokens` must be greater than `thinking.budget_tokens`";
  if (body.thinking?.type === "disabled" && NEWEST_CLAUDE.test(body.model))
    yield "thinking.type.disabled is not supported for this model";
}

function* google({ contents }, url) {
  if (/gemini-[12]/.test(url)) {
    if ([...valuesIn(contents)].some((value) => value?.functionResponse?.parts))
      yield "Multimodal function responses are not supported for this model";
    return;
  }
  for (const { parts } of contents) {
    const call = parts.find(({ functionCall }) => functionCall);
    if (call && !call.thoughtSignature) yield "Function call is missing a thought_signature in functionCall parts";
  }
}

function* responses({ input, prompt_cache_key = "" }) {
  if (prompt_cache_key.length > 64) yield "Invalid 'prompt_cache_key': string too long";
  if (input.some(({ type, encrypted_content }) => type === "reasoning" && !encrypted_content))
    yield "Item not found. Items are not persisted when `store` is set to false";
  yield* unpaired(
    input.map(({ type, role, call_id }) =>
      type === "function_call" ? { calls: [call_id] } : { result: call_id, isOther: role === "user" },
    ),
  );
}

function* chat({ messages, model }) {
  yield* unpaired(
    messages.map(({ role, tool_calls, tool_call_id }) => ({
      isOther: role !== "tool",
      calls: tool_calls?.map(({ id }) => id),
      result: tool_call_id,
    })),
  );
  if (/^deepseek-/.test(model) && messages.some((each) => each.tool_calls && each.reasoning_content === undefined))
    yield "The `reasoning_content` in the thinking mode must be passed back to the API";
  for (const [index, { role, tool_call_id }] of /tral/.test(model) ? messages.entries() : []) {
    if (role === "tool" && !/^[a-z\d]{9}$/i.test(tool_call_id))
      yield "Tool call id must be a-z, A-Z, 0-9, with a length of 9";
    if (role === "user" && messages[index - 1]?.role === "tool") yield "Unexpected role 'user' after role 'tool'";
  }
}

/** The first thing in a request that its vendor would refuse. `earlier` are the requests that it has answered. */
export function refusalOf(url, body, earlier = []) {
  if ([...valuesIn(body)].some((value) => typeof value === "string" && !value.isWellFormed()))
    return "The request body is not valid JSON: no low surrogate in string";
  if (body.anthropic_version || url.endsWith("/messages")) return anthropic(body, earlier).next().value;
  if (body.contents) return google(body, url).next().value;
  if (url.endsWith("/responses")) return responses(body).next().value;
  return url.endsWith("/chat/completions") ? chat(body).next().value : undefined;
}
