import type { Arguments, Tool, ToolSet, Turn } from "../core/index.js";
import { didYouMean, foldName, matchesWildcard, nearest, TOOL_CALL, ToolError } from "../core/index.js";

export interface Resolved {
  tool: Tool;
  /** Gives an alias its own meaning. */
  variant?(args: Arguments): Arguments;
}

export interface Registry {
  /** Every feature's tools, also those that are switched off or outside the tool set. */
  all(): Tool[];
  /** The tools that can be called, in this turn if one is given. */
  list(turn?: Turn): Tool[];
  find(name: string): Resolved | undefined;
  /** As `find`, with an error that names the nearest tool. `args` decide for an alias that two tools share. */
  resolve(name: string, args?: Arguments): Resolved;
  /** The tools that are of use now. */
  advertised(turn: Turn): Promise<Tool[]>;
}

const namesOf = (tool: Tool): string[] => [tool.name, tool.label ?? tool.name];
const aliasesOf = (tool: Tool): string[] => [...(tool.aliases ?? []), ...Object.keys(tool.variants ?? {})];

/** Other agents write an MCP tool as `mcp__server__tool`, and all of a server's as `mcp__server`. */
const asLabel = (name: string): string => name.replace(/^mcp__(?!.*__)(.*)/i, "$1.*").replace(/^mcp__(.*?)__/i, "$1.");
const alternativesOf = (names: string): string[] => names.split(/[,|]/).map((name) => asLabel(name.trim()));

/** Whether a rule's or a hook's `tool`, which lists names, aliases or globs, means this tool. */
export function means(names: string, tool: Tool): boolean {
  return alternativesOf(names).some((pattern) =>
    pattern.includes("*")
      ? namesOf(tool).some((name) => matchesWildcard(pattern.toLowerCase(), name.toLowerCase()))
      : [...namesOf(tool), ...aliasesOf(tool)].some((name) => foldName(name) === foldName(pattern)),
  );
}

/** Warnings for the names that look like slips. Any other unknown name may be of a server or a workflow that is not loaded. */
export function findMisnamed(entries: { tool: string }[], tools: Tool[]): string[] {
  const unknown = entries
    .flatMap(({ tool }) => alternativesOf(tool))
    .filter((name) => !tools.some((tool) => means(name, tool)));
  return unknown.flatMap((name) => {
    const advice = /[(:]/.test(name) ? " A pattern has a key of its own." : didYouMean(name, tools.flatMap(namesOf));
    return advice ? `A rule or a hook names ${name}, which is no tool, so it has no effect.${advice}` : [];
  });
}

/** Both arguments are asked afresh each time: the user switches sets, and servers change their tools. */
export function createRegistry(allTools: () => Tool[], toolSet: () => ToolSet): Registry {
  const list = (turn?: Turn): Tool[] =>
    allTools().filter(
      (tool) => tool.available !== false && (tool.lean || toolSet() !== "lean") && turn?.allows?.(tool) !== false,
    );

  function find(name: string): Resolved | undefined {
    const tools = list();
    const exact = tools.find((tool) => namesOf(tool).includes(name));
    if (exact) return { tool: exact };
    // Some models put their API's namespace before the name.
    const folded = foldName(name.replace(/^(functions|default_api)[.:]/, ""));
    const isSame = (other: string): boolean => foldName(other) === folded;
    const real = tools.find((tool) => namesOf(tool).some(isSame));
    if (real) return { tool: real };
    const tool = tools.find((each) => aliasesOf(each).some(isSame));
    return tool && { tool, variant: Object.entries(tool.variants ?? {}).find(([alias]) => isSame(alias))?.[1] };
  }

  return {
    all: allTools,
    list,
    find,
    resolve(name, args = {}) {
      const resolved = find(name);
      const claimant = resolved?.variant && list().find((tool) => tool.claims?.[foldName(name)]?.(args));
      if (claimant) return { tool: claimant };
      if (resolved) return resolved;
      const needs = allTools().find((tool) => tool.available === false && tool.name === name)?.needs;
      if (needs) throw new ToolError(`There is no tool named ${name} here. It needs ${needs}.`);
      const guess = nearest(
        name,
        list().map((tool) => tool.name),
      );
      const otherwise = find("tool_search") ? "Use tool_search to find one." : "Use one of the listed tools.";
      throw new ToolError(`There is no tool named ${name}. ${guess ? `Did you mean ${guess}?` : otherwise}`);
    },
    async advertised(turn) {
      const tools = list(turn);
      // An agent that cannot reach tools outside its list is shown all of them.
      if (toolSet() !== "auto" || !tools.some(({ name }) => name === TOOL_CALL)) return tools;
      // The tools of a family share one test.
      const answers = new Map<Tool["advertised"], boolean>([[true, true]]);
      for (const { advertised } of tools) {
        if (typeof advertised === "function" && !answers.has(advertised))
          answers.set(advertised, await advertised(turn));
      }
      return tools.filter(({ advertised }) => answers.get(advertised));
    },
  };
}
