// What the vendors answer with a 400, in their words. Every mock of a vendor applies these.
import { imageDimensionsFromData } from "image-dimensions";

function* valuesIn(value) {
  yield value;
  if (value && typeof value === "object") for (const inner of Object.values(value)) yield* valuesIn(inner);
}

function* anthropic(body) {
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
  if (body.thinking?.type === "disabled" && /(opus|sonnet)-5-\d|fable/.test(body.model))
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

function* chat({ messages, model }) {
  for (const [index, { role, tool_call_id }] of /tral/.test(model) ? messages.entries() : []) {
    if (role === "tool" && !/^[a-z\d]{9}$/i.test(tool_call_id))
      yield "Tool call id must be a-z, A-Z, 0-9, with a length of 9";
    if (role === "user" && messages[index - 1]?.role === "tool") yield "Unexpected role 'user' after role 'tool'";
  }
}

/** The first thing in a request that its vendor would refuse. */
export function refusalOf(url, body) {
  if ([...valuesIn(body)].some((value) => typeof value === "string" && !value.isWellFormed()))
    return "The request body is not valid JSON: no low surrogate in string";
  if (body.anthropic_version || url.endsWith("/messages")) return anthropic(body).next().value;
  if (body.contents) return google(body, url).next().value;
  return url.endsWith("/chat/completions") ? chat(body).next().value : undefined;
}
