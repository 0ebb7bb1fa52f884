import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { UsageError } from "../../core/errors.js";
import type { Image } from "../../core/message.js";

/** A mention stays in its place in the sentence, and what the editor attached to it follows the text. */
export function readPrompt(blocks: ContentBlock[]): { text: string; images?: Image[] } {
  const attachments = blocks.flatMap((block) =>
    block.type === "resource" && "text" in block.resource
      ? `<attachment name=${JSON.stringify(nameOf(block.resource.uri))}>\n${block.resource.text}\n</attachment>`
      : [],
  );
  const images = blocks.flatMap((block) =>
    block.type === "image" ? { mediaType: block.mimeType, data: block.data } : [],
  );
  const words = blocks
    .map(wordsOf)
    .reduce((text, next) => text + (/\S$/.test(text) && /^\S/.test(next) ? " " : "") + next, "");
  const text = [words.trim(), ...attachments].join("\n\n");
  if (!text && images.length === 0) throw new UsageError("The prompt is empty.");
  return images.length > 0 ? { text, images } : { text };
}

function wordsOf(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return nameOf(block.uri);
    case "resource":
      return nameOf(block.resource.uri);
    case "image":
      return "";
    case "audio":
      throw new UsageError("A prompt cannot hold audio. Save it to a file, and name that.");
  }
}

/** A file by its path, which the tools can open, with the lines that the editor marked. */
function nameOf(uri: string): string {
  if (!uri.startsWith("file:///")) return uri;
  const url = new URL(uri.replace(/%(?![\da-f]{2})/gi, "%25"));
  return fileURLToPath(url) + url.hash;
}
