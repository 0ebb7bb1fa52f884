import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, START_INDEX, START_SYNONYMS, TARGET, TARGET_SYNONYMS } from "./shared.js";

export function browserExtractText({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_extract_text",
    description: "Read the visible text of the browser page, or of one element.",
    parameters: { type: "object", properties: { target: TARGET, start_index: START_INDEX } },
    aliases: ["browser_get_text"],
    synonyms: { target: TARGET_SYNONYMS, start_index: START_SYNONYMS },

    run: ({ target = "css=:root", start_index }, call) =>
      drive(call, async ({ find, pageOf }) => {
        const text = await (await find(target, { mayBeHidden: true })).innerText();
        return pageOf(text, start_index, "browser_extract_text") || "There is no text.";
      }),
  });
}
