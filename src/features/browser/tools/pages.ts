import { defineTool, objectOf, type Tool, URL_SYNONYMS, withScheme } from "../../../core/index.js";
import { authorizeUrl, visit } from "../actions.js";
import type { Driver } from "./shared.js";

export function browserNavigate({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_navigate",
    description: "Open a URL in a real browser that keeps logins. Gives a snapshot, with refs to act on.",
    parameters: objectOf(["url"], { url: { type: "string", minLength: 1 }, new_page: { type: "boolean" } }),
    aliases: ["browser_open", "browser_goto"],
    synonyms: { url: URL_SYNONYMS, new_page: ["new_tab"] },
    mend: withScheme,
    access: ({ url }) => ({ url }),
    advertised: true,

    async run({ url, new_page }, call) {
      const address = await authorizeUrl(url, call);
      return drive(call, async ({ session, page, settled, show }) => {
        const tab = new_page && page.url() !== "about:blank" ? await session.tabs.open() : page;
        const status = await settled(() => visit(session, tab, address, call));
        return `${status && status >= 400 ? `[HTTP ${status}]\n` : ""}${await show()}`;
      });
    },
  });
}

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
        const { describePage } = await import("../session.js");
        const lines = session.tabs.all().map(async (each, index) => {
          const { title, url } = await describePage(session, each);
          return `${index + 1}. ${title} <${url}>${each === page ? " (current)" : ""}`;
        });
        return (await Promise.all(lines)).join("\n");
      });
    },
  });
}

export function browserClose({ traits, drive, isOpen, downloading, close }: Driver): Tool {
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
      const lost = downloading().join(", ");
      await close();
      return `The browser is closed.${lost && ` That cancelled the download of ${lost}.`}`;
    },
  });
}
