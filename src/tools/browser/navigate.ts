import { defineTool, type Tool } from "../../core/tool.js";
import { URL_SYNONYMS, withScheme } from "../web/shared.js";
import type { Driver } from "./shared.js";

export function browserNavigate({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_navigate",
    description: "Open a URL in a real browser that keeps logins. Gives a snapshot, with refs to act on.",
    parameters: {
      type: "object",
      properties: { url: { type: "string", minLength: 1 }, new_page: { type: "boolean" } },
      required: ["url"],
    },
    aliases: ["browser_open", "browser_goto"],
    synonyms: { url: URL_SYNONYMS, new_page: ["new_tab"] },
    mend: withScheme,
    access: ({ url }) => ({ url }),
    advertised: true,

    async run({ url, new_page }, call) {
      const { authorizeUrl } = await import("../../services/browser/actions.js");
      const address = await authorizeUrl(url, call);
      return drive(call, async ({ session, page, actions, show }) => {
        const tab = new_page && page.url() !== "about:blank" ? await session.tabs.open() : page;
        const status = await actions.settled(session, () => actions.visit(session, tab, address, call));
        return `${status && status >= 400 ? `[HTTP ${status}]\n` : ""}${await show()}`;
      });
    },
  });
}
