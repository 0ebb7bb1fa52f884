import { defineTool, type Tool } from "../../core/tool.js";
import type { Driver } from "./shared.js";

export function browserClose({ traits, drive, isOpen, close }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_close",
    description: "Close one page by its number, or else the whole browser. Logins are kept.",
    parameters: { type: "object", properties: { page: { type: "integer", minimum: 1 } } },
    synonyms: { page: ["tab", "index"] },

    async run({ page }, call) {
      if (page && isOpen()) {
        return drive(call, async ({ session }) => {
          const tab = session.tabs.at(page);
          await (session.tabs.all().length > 1 ? tab.close() : session.end());
          return `Closed page ${page}.`;
        });
      }
      await close();
      return "The browser is closed.";
    },
  });
}
