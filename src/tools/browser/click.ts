import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, TARGET, TARGET_SYNONYMS } from "./shared.js";

export function browserClick({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_click",
    description: "Click an element of the browser page.",
    parameters: {
      type: "object",
      properties: {
        target: TARGET,
        dialog: { type: "string", description: '"ok", or text, for a confirm or prompt that it opens' },
      },
      required: ["target"],
    },
    synonyms: { target: [...TARGET_SYNONYMS, "text", "name"] },

    run: ({ target, dialog = "" }, call) =>
      drive(call, async ({ session, actions, find, show }) => {
        const element = await find(target);
        const isRefusal = /^(cancel|dismiss|no|false)$/i.test(dialog);
        session.tabs.answer = /^(ok|accept|yes|true)$/i.test(dialog) || (!isRefusal && dialog);
        try {
          await actions.settled(session, () => element.click({ signal: call.signal }));
        } finally {
          session.tabs.answer = undefined;
        }
        return show();
      }),
  });
}
