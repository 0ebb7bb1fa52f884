import { defineTool, describeTool, lines, objectOf, TOOL_CALL, type Tool } from "../../core/index.js";
import type { Registry } from "../../dispatch/registry.js";
import type { FeatureParts } from "../feature.js";

const NAME = "tool_search";
const MAX_FOUND = 5;
const MAX_NAMED = 80;
const FILLER = new Set(["a", "an", "the", "of", "to", "in", "on", "for", "and", "or", "with", "tool", "tools"]);

const unlisted = (tools: Tool[]): string[] =>
  tools.filter(({ advertised }) => advertised !== true).map(({ name }) => name);

/** The description of `tool_search` for an agent that has these tools. */
function describeSearch(tools: Tool[]): string {
  const names = unlisted(tools);
  const rest = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  return `Get the schemas of more tools, by name or by purpose. There are: ${names.slice(0, MAX_NAMED).join(" ")}${rest}`;
}

export function toolSearch(registry: Registry, features: readonly FeatureParts[]): Tool {
  return defineTool({
    name: NAME,
    get description() {
      return describeSearch(registry.list());
    },
    describe: describeSearch,
    parameters: { type: "object", properties: { query: { type: "string", minLength: 1 } }, required: ["query"] },
    synonyms: { query: ["q", "name", "search"] },
    clearance: "none",
    annotations: { loopOnly: true },
    advertised: true,

    run({ query }, { turn }) {
      const usable = registry.list(turn).filter((tool) => tool.name !== NAME && tool.name !== TOOL_CALL);
      const found = rank(query, usable);
      const absent = [
        ...registry.all().filter(({ available, needs }) => available === false && needs),
        ...features.flatMap((feature) => feature.absent ?? []),
      ];
      const wanted = rank(query, [...usable, ...absent]).filter((tool) => absent.includes(tool));
      return lines(
        ...found.map(describeTool),
        found.length > 0 && `Call one with ${TOOL_CALL}.`,
        ...wanted.map(({ name, needs }) => `${name} is not there: it needs ${needs}, which only the user can give.`),
        found.length + wanted.length === 0 && `No tool matches. The others are: ${unlisted(usable).join(" ")}`,
      );
    },
  });
}

export const toolCall: Tool = {
  name: TOOL_CALL,
  description: "Call a tool that is not in this list.",
  parameters: objectOf(["name"], {
    name: { type: "string" },
    arguments: { type: "object", additionalProperties: true },
  }),
  synonyms: { name: ["tool", "tool_name"] },
  clearance: "none",
  annotations: { loopOnly: true },
  advertised: true,
  run() {
    throw new Error("The pipeline's first stage puts the named tool in this one's place.");
  },
};

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(ing|es|s|e)$/, ""));
}

/** Tools named outright, else the best by shared words, where a word in a name counts more and a rare word most. */
function rank<Entry extends Pick<Tool, "name" | "description" | "aliases">>(query: string, tools: Entry[]): Entry[] {
  const named = tools.filter(({ name }) => name.includes("_") && query.split(/[\s,]+/).includes(name));
  if (named.length > 0) return named;

  const entries = tools.map((tool) => ({
    tool,
    name: new Set(wordsOf(tool.name)),
    all: new Set(wordsOf([tool.name, tool.description, ...(tool.aliases ?? [])].join(" "))),
    score: 0,
  }));
  for (const word of new Set(wordsOf(query))) {
    const holders = entries.filter(({ all }) => all.has(word));
    for (const entry of holders)
      entry.score += (entry.name.has(word) ? 2 : 1) * Math.log(1 + tools.length / holders.length);
  }
  const best = Math.max(...entries.map(({ score }) => score));
  const close = entries.filter(({ score }) => score > 0 && score >= best * 0.6);
  return close
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_FOUND)
    .map(({ tool }) => tool);
}
