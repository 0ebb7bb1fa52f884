import { defineTool, type Tool } from "../../core/tool.js";
import { spellKeys } from "../../services/browser/keys.js";
import { type Driver, TARGET, TARGET_SYNONYMS } from "./shared.js";

export function browserPress({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_press",
    description: "Press a key in the browser, such as Enter, Escape, End or Control+a.",
    parameters: {
      type: "object",
      properties: { key: { type: "string", minLength: 1 }, target: TARGET },
      required: ["key"],
    },
    aliases: ["browser_press_key"],
    synonyms: { key: ["keys", "value"], target: TARGET_SYNONYMS },

    run: ({ key, target }, call) =>
      drive(call, async ({ session, page, actions, find, show }) => {
        const receiver = target ? await find(target) : page.keyboard;
        await actions.settled(session, () => receiver.press(spellKeys(key)));
        return show();
      }),
  });
}
