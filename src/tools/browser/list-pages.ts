import { defineTool, type Tool } from "../../core/tool.js";
import type { Driver } from "./shared.js";

export function browserListPages({ traits, drive, isOpen }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_list_pages",
    description: "List the browser's open pages.",
    parameters: { type: "object", properties: {} },
    aliases: ["browser_tabs"],

    run(_, call) {
      if (!isOpen()) return "No page is open.";
      return drive(call, async ({ session, page }) => {
        const { describePage } = await import("../../services/browser/session.js");
        const lines = session.tabs.all().map(async (each, index) => {
          const { title, url } = await describePage(session, each);
          return `${index + 1}. ${title} <${url}>${each === page ? " (current)" : ""}`;
        });
        return (await Promise.all(lines)).join("\n");
      });
    },
  });
}
