import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { contextOf } from "../../services/code/service.js";
import { ABOUT_SYMBOL, list, placeLine, reader } from "./shared.js";

export const codeDefinition = (host: Host): Tool =>
  defineTool({
    name: "code_definition",
    description: "Find where a function, type or variable is defined, by its name.",
    aliases: ["definition", "go_to_definition", "goto_definition", "find_definition", "jump_to_def"],
    ...ABOUT_SYMBOL,
    ...reader(host),

    async run(target, call) {
      const { findDefinitions } = await import("../../services/code/navigate.js");
      const answer = await findDefinitions(target, await contextOf(host, call));
      return list(
        answer,
        (place) => placeLine(host, place),
        `No definition of ${target.symbol} was found. Try code_search.`,
      );
    },
  });
