import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { contextOf } from "../../services/code/service.js";
import { ABOUT_SYMBOL, list, placeLine, reader } from "./shared.js";

export const codeReferences = (host: Host): Tool =>
  defineTool({
    name: "code_references",
    description: "Find every use of a symbol in the code, by its name.",
    aliases: ["references", "find_references", "find_usages", "usages"],
    ...ABOUT_SYMBOL,
    ...reader(host),

    async run(target, call) {
      const { findReferences } = await import("../../services/code/navigate.js");
      const answer = await findReferences(target, await contextOf(host, call));
      return list(answer, (place) => placeLine(host, place), `No use of ${target.symbol} was found.`);
    },
  });
