import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, START_INDEX, START_SYNONYMS } from "./shared.js";

export function browserSnapshot({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_snapshot",
    description: "Show the current browser page with refs. `page` switches to another first.",
    parameters: { type: "object", properties: { page: { type: "integer", minimum: 1 }, start_index: START_INDEX } },
    synonyms: { page: ["tab", "index"], start_index: START_SYNONYMS },

    run: ({ page, start_index }, call) =>
      drive(call, ({ session: { tabs }, show }) => {
        if (page) tabs.choose(tabs.at(page));
        return show(start_index);
      }),
  });
}
