import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { formatBytes, type Image, isRecord, quoteLongIntegers, type ToolOutput, tryJson } from "../../core/index.js";
import { imageTypeOf } from "../../host/files/signatures.js";
import { type Settings, tempFolderOf } from "../../settings/settings.js";

interface Part {
  text: string;
  image?: Image;
}

export async function toOutput(result: CallToolResult, settings: Settings): Promise<ToolOutput> {
  const { content = [], structuredContent, isError } = result;
  const parts = await Promise.all(content.map((block) => toPart(block, settings)));
  if (structuredContent !== undefined && !isSaidIn(parts, structuredContent))
    parts.push({ text: JSON.stringify(structuredContent) });
  const images = parts.flatMap(({ image }) => image ?? []);
  return { ok: !isError, text: parts.map(({ text }) => text).join("\n"), ...(images.length > 0 && { images }) };
}

/** Many servers send the same twice: as JSON text, or wrapped as the one field of an object. */
function isSaidIn(parts: Part[], data: unknown): boolean {
  const fields = isRecord(data) ? Object.values(data) : [];
  const forms = fields.length === 1 ? [data, fields[0]] : [data];
  const said = parts.flatMap(({ text }) => [text, tryJson(quoteLongIntegers(text))]);
  return forms.some((form) => said.some((each) => isDeepStrictEqual(each, form)));
}

export async function toPart(block: ContentBlock, settings: Settings): Promise<Part> {
  switch (block.type) {
    case "text":
      return { text: block.text };
    case "resource_link":
      return { text: `[${block.name}](${block.uri}) ${block.description ?? ""}`.trim() };
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return { text: `${resource.uri}:\n${resource.text}` };
      return saveBytes(resource.blob, resource.mimeType, settings);
    }
    default:
      return saveBytes(block.data, block.mimeType, settings);
  }
}

/** Bytes never reach the model as text. An image is saved too, for a model that cannot see it. */
async function saveBytes(base64: string, declared: string | undefined, { env, tools }: Settings): Promise<Part> {
  const bytes = Buffer.from(base64, "base64");
  const imageType = imageTypeOf(bytes);
  const mediaType = imageType ?? declared ?? "data";
  const folder = await mkdtemp(join(tempFolderOf(env), "handloom-mcp-"));
  const path = join(folder, `result.${/\/(\w{1,8})\b/.exec(mediaType)?.[1] ?? "bin"}`);
  await writeFile(path, bytes);

  const text = `[${mediaType}, ${formatBytes(bytes.length)}, saved as ${path}]`;
  const isTooBig = tools.read.max_image_mb > 0 && bytes.length > tools.read.max_image_mb * 1024 * 1024;
  return imageType && !isTooBig ? { text, image: { mediaType, data: bytes.toString("base64") } } : { text };
}
