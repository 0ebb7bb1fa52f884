import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, START_INDEX, START_SYNONYMS, TARGET, TARGET_SYNONYMS } from "./shared.js";

export function browserExtractHtml({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_extract_html",
    description: "Read the HTML of the browser page, or of one element, as for a link's address.",
    parameters: { type: "object", properties: { target: TARGET, start_index: START_INDEX } },
    synonyms: { target: TARGET_SYNONYMS, start_index: START_SYNONYMS },

    run: ({ target = "css=:root", start_index }, call) =>
      drive(call, async ({ find, pageOf }) => {
        const html = await (await find(target, { mayBeHidden: true })).evaluate((element) => element.outerHTML);
        return pageOf(html, start_index, "browser_extract_html");
      }),
  });
}
