import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import type { Action } from "../../services/code/refactor.js";
import { contextOf } from "../../services/code/service.js";
import { PATHS, write, writer } from "./shared.js";

const MAX_ACTIONS = 20;

export const lspActions = (host: Host): Tool =>
  defineTool({
    name: "lsp_actions",
    description: "List the quick fixes and refactorings for a line, or run the one that pick names.",
    parameters: {
      type: "object",
      properties: {
        file: { type: "string" },
        line: { type: "integer", minimum: 1 },
        symbol: { type: "string", description: "A part of the line" },
        mode: { enum: ["list", "run"] },
        pick: { type: "string", description: "A number or a title from the list" },
      },
      required: ["file", "line"],
    },
    synonyms: { file: PATHS, pick: ["title", "index"] },
    ...writer(host),
    clearanceFor: (args) => (runs(args) ? "write" : "read"),
    access: (args) => (runs(args) ? { writes: [args.file] } : { reads: [args.file] }),

    async run(args, call) {
      const { actionsAt } = await import("../../services/code/refactor.js");
      const { file, line, symbol, pick = "" } = args;
      const actions = (await actionsAt(file, line, symbol, await contextOf(host, call))).slice(0, MAX_ACTIONS);
      const menu =
        actions.map(({ title }, index) => `${index + 1}. ${title}`).join("\n") || "There are no actions here.";
      if (!runs(args)) return menu;
      const action = choose(actions, pick.trim().toLowerCase());
      if (!action) throw new ToolError(`Give the number or the title of one action as pick.\n${menu}`);
      return write(await action.edits(), host, call);
    },
  });

function runs({ mode, pick }: { mode?: string; pick?: string }): boolean {
  return mode ? mode === "run" : !!pick;
}

/** By its number, its title, or a part that only one title has. */
function choose(actions: Action[], pick: string): Action | undefined {
  if (/^\d+$/.test(pick)) return actions[Number(pick) - 1];
  const similar = actions.filter(({ title }) => title.toLowerCase().includes(pick));
  return similar.length === 1 ? similar[0] : similar.find(({ title }) => title.toLowerCase() === pick);
}
