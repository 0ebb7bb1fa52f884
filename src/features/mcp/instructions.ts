import { LRUCache } from "lru-cache";
import { headOf } from "../../core/index.js";
import type { FeatureContext, FeatureParts } from "../feature.js";
import type { McpServer } from "./server.js";

const MAX_BYTES = 4000;
const MAX_SESSIONS = 1000;

/** A server may connect after the system prompt is frozen, so the main agent gets its instructions as a message. */
export function passInstructions(servers: McpServer[], context: FeatureContext): FeatureParts {
  const told = new LRUCache<string, string[]>({ max: MAX_SESSIONS });

  function sections(isUsable: (tool: string) => boolean): string[] {
    return servers.flatMap(({ name, instructions = "", tools }) => {
      if (!instructions.trim() || !tools.some((tool) => isUsable(`${name}.${tool.name}`))) return [];
      const text = context.host.secrets.redact(instructions.trim());
      const shown = headOf(text, MAX_BYTES);
      return `The MCP server ${name} says this about its tools, ${name}__*:\n${shown}${shown === text ? "" : "\n[Cut here.]"}`;
    });
  }

  return {
    instructions: ({ isSubagent, has }) =>
      isSubagent ? sections((label) => has(context.registry.find(label)?.tool.name ?? "")).join("\n\n") : undefined,
    remind({ session }, { isFresh }) {
      if (!servers.some(({ instructions }) => instructions)) return undefined;
      const known = (!isFresh && told.get(session)) || [];
      const news = sections(context.dispatcher.has).filter((each) => !known.includes(each));
      told.set(session, [...known, ...news]);
      return news.join("\n\n");
    },
  };
}
