import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { contextOf } from "../../services/code/service.js";
import { ABOUT_SYMBOL, list, reader } from "./shared.js";

export const codeHover = (host: Host): Tool =>
  defineTool({
    name: "code_hover",
    description: "Show a symbol's type or signature and its documentation, by its name.",
    aliases: ["hover", "doc", "signature"],
    ...ABOUT_SYMBOL,
    ...reader(host),

    async run(target, call) {
      const { describeSymbol } = await import("../../services/code/navigate.js");
      const answer = await describeSymbol(target, await contextOf(host, call));
      return list(
        answer,
        ({ path, line, text }) => `${host.paths.show(path)}:${line}\n${text}`,
        `Nothing is known of ${target.symbol}. Try code_search.`,
      );
    },
  });
