// A server's resources, as one more of its tools.

import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import { summarise, type ToolOutput } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { toOutput } from "./content.js";
import { listAll, type McpTool } from "./listing.js";

export const READ_RESOURCE: McpTool = {
  name: "read_resource",
  description: "Read one of this server's resources, such as a document or a schema. With no uri, list them.",
  parameters: { type: "object", properties: { uri: { type: "string" } } },
  keys: new Map(),
};

export async function readResource(
  client: Client,
  uri: unknown,
  options: RequestOptions,
  settings: Settings,
): Promise<ToolOutput> {
  if (typeof uri === "string" && uri) {
    const { contents } = await client.readResource({ uri }, { ...options, cacheMode: "refresh" });
    return toOutput({ content: contents.map((resource) => ({ type: "resource", resource })) }, settings);
  }
  const notes: string[] = [];
  const note = (text: string): void => void notes.push(`[${text}]`);
  const [resources, templates] = await Promise.all([
    listAll(client, "resources/list", "resources", options, note),
    // Many servers have none, and do not know the method.
    listAll(client, "resources/templates/list", "resourceTemplates", options, note).catch(() => []),
  ]);
  const rows = [...resources, ...templates].map(
    ({ uri, uriTemplate = uri, name, title = name, description = "" }) =>
      `${uriTemplate}  ${summarise(`${title}${description && `: ${description}`}`, 200)}`,
  );
  return { text: [...rows, ...notes].join("\n") || "It has no resources." };
}
