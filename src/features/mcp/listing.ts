import type { Client, RequestOptions, StandardSchemaV1 } from "@modelcontextprotocol/client";
import { headOf, isRecord, type ToolSpec } from "../../core/index.js";
import { toParameters } from "./schema.js";

const MAX_PAGES = 100;
const MAX_DESCRIPTION_BYTES = 4000;
const CUT = " [The rest was cut.]";

/** `name` is the server's own, which a provider may refuse: see `safeName`. */
export interface McpTool extends ToolSpec {
  /** The server's own name for each parameter. */
  keys: Map<string, string>;
  /** As the server wrote it. It says which arguments also travel as headers. */
  inputSchema?: unknown;
}

/** What the user can send as `/server:name`. */
export interface McpPrompt {
  name: string;
  description: string;
  arguments: { name: string; required?: boolean }[];
}

type Entry = Record<string, unknown>;

/** The SDK's own check refuses a whole list for one odd entry. */
const ANY_PAGE: StandardSchemaV1<Entry> = {
  "~standard": { version: 1, vendor: "handloom", validate: (value) => ({ value: value as Entry }) },
};

/** The entries under `key`, from every page. */
export async function listAll(
  client: Client,
  method: string,
  key: string,
  options: RequestOptions,
  warn: (text: string) => void,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  const seen = new Set<unknown>();
  let cursor: unknown;
  // The last page leads back to the first one's cursor, which is none.
  while (!seen.has(cursor) && seen.size < MAX_PAGES) {
    seen.add(cursor);
    const page: Entry = await client.request({ method, params: { cursor } }, ANY_PAGE, options);
    for (const entry of [page[key] ?? []].flat()) entries.push(isRecord(entry) ? entry : {});
    cursor = page.nextCursor || undefined;
  }
  if (!seen.has(cursor)) warn(`Only its first ${MAX_PAGES} pages of ${key} are used.`);
  return entries;
}

export async function listTools(
  client: Client,
  options: RequestOptions,
  warn: (text: string) => void,
): Promise<McpTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = (await listAll(client, "tools/list", "tools", options, warn)).flatMap(
    (entry) => toTool(entry, warn) ?? [],
  );
  return withSoundHeaders([...new Map(tools.map((tool) => [tool.name, tool])).values()], client, options, warn);
}

/** The protocol bars a tool whose arguments cannot travel as the headers that it names. The SDK's own list lacks those. */
async function withSoundHeaders(
  tools: McpTool[],
  client: Client,
  options: RequestOptions,
  warn: (text: string) => void,
): Promise<McpTool[]> {
  const naming = tools.filter(({ inputSchema = {} }) => JSON.stringify(inputSchema).includes('"x-mcp-header"'));
  if (naming.length === 0) return tools;
  const { tools: sound } = await client
    .listTools(undefined, { ...options, cacheMode: "refresh" })
    .catch(() => ({ tools }));
  const barred = naming.filter(({ name }) => !sound.some((each) => each.name === name));
  for (const { name } of barred) warn(`${name} is left out, because its x-mcp-header is not valid.`);
  return tools.filter((tool) => !barred.includes(tool));
}

export async function listPrompts(
  client: Client,
  options: RequestOptions,
  warn: (text: string) => void,
): Promise<McpPrompt[]> {
  if (!client.getServerCapabilities()?.prompts) return [];
  const hasName = (entry: unknown): entry is Entry & { name: string } =>
    isRecord(entry) && typeof entry.name === "string";
  return (await listAll(client, "prompts/list", "prompts", options, warn)).filter(hasName).map((entry) => ({
    name: entry.name,
    description: String(entry.description ?? entry.title ?? ""),
    arguments: [entry.arguments].flat().filter(hasName),
  }));
}

function toTool(entry: Entry, warn: (text: string) => void): McpTool | undefined {
  const { name, title, description, inputSchema } = entry;
  if (typeof name !== "string" || !name) return void warn("A tool with no name is left out.");
  const input = toParameters(inputSchema ?? {});
  if (!input) return void warn(`${name} is left out, because its input is not an object.`);
  const text = String(description || title || name);
  const isLong = Buffer.byteLength(text) > MAX_DESCRIPTION_BYTES;
  const shown = isLong ? `${headOf(text, MAX_DESCRIPTION_BYTES - CUT.length)}${CUT}` : text;
  return { name, description: shown, inputSchema, ...input };
}
