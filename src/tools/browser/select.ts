import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, TARGET, TARGET_SYNONYMS } from "./shared.js";

export function browserSelect({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_select",
    description: "Choose options of a drop-down list in the browser, by label or value.",
    parameters: {
      type: "object",
      properties: { target: TARGET, values: { type: "array", items: { type: "string" }, minItems: 1 } },
      required: ["target", "values"],
    },
    aliases: ["browser_select_option"],
    synonyms: { target: TARGET_SYNONYMS, values: ["value", "option", "options", "text"] },

    run: ({ target, values }, call) =>
      drive(call, async ({ session, actions, find }) => {
        const list = await find(target);
        const { choose } = await import("../../services/browser/choose.js");
        await actions.settled(session, () => choose(list, values, call.signal));
        return `Selected ${values.join(", ")}.`;
      }),
  });
}
