import type { Client, RequestOptions, StandardSchemaV1 } from "@modelcontextprotocol/client";
import { headOf, isRecord, type ToolSpec } from "../../core/index.js";
import { toParameters } from "./schema.js";

const MAX_PAGES = 100;
const MAX_DESCRIPTION_BYTES = 4000;

/** `name` is the server's own, which a provider may refuse: see `safeName`. */
export interface McpTool extends ToolSpec {
  /** The server's own name for each parameter. */
  keys: Map<string, string>;
}

interface Page {
  tools?: unknown;
  nextCursor?: string | null;
}

/** The SDK's own check refuses a whole list for one odd tool. */
const ANY_PAGE: StandardSchemaV1<Page> = {
  "~standard": { version: 1, vendor: "handloom", validate: (value) => ({ value: value as Page }) },
};

export async function listTools(
  client: Client,
  options: RequestOptions,
  warn: (text: string) => void,
): Promise<McpTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, McpTool>();
  const seen = new Set<string | undefined>();
  let cursor: string | undefined;
  // The last page leads back to the first one's cursor, which is none.
  while (!seen.has(cursor) && seen.size < MAX_PAGES) {
    seen.add(cursor);
    const page: Page = await client.request({ method: "tools/list", params: { cursor } }, ANY_PAGE, options);
    for (const entry of [page.tools ?? []].flat()) {
      const tool = toTool(entry, warn);
      if (tool) tools.set(tool.name, tool);
    }
    cursor = page.nextCursor || undefined;
  }
  if (!seen.has(cursor)) warn(`Only its first ${MAX_PAGES} pages of tools are used.`);
  return [...tools.values()];
}

function toTool(entry: unknown, warn: (text: string) => void): McpTool | undefined {
  const { name, title, description, inputSchema } = isRecord(entry) ? entry : {};
  if (typeof name !== "string" || !name) return void warn("A tool with no name is left out.");
  const input = toParameters(inputSchema ?? {});
  if (!input) return void warn(`${name} is left out, because its input is not an object.`);
  const text = String(description || title || name);
  return { name, description: headOf(text, MAX_DESCRIPTION_BYTES), ...input };
}
