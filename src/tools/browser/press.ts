import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, TARGET, TARGET_SYNONYMS } from "./shared.js";

const SPELLINGS: Record<string, string> = {
  ctrl: "Control",
  cmd: "Meta",
  esc: "Escape",
  return: "Enter",
  up: "ArrowUp",
  down: "ArrowDown",
  left: "ArrowLeft",
  right: "ArrowRight",
};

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
        await actions.settled(session, () =>
          receiver.press(key.replace(/(?:(?:page|arrow)[ _-])?[a-z]{2,}\d*|f\d+/gi, spell)),
        );
        return show();
      }),
  });
}

/** Playwright knows each key by one spelling only. */
function spell(word: string): string {
  const folded = word.toLowerCase().replace(/[ _-]/, "");
  return SPELLINGS[folded] ?? folded.replace(/^.|(?<=^(arrow|page))./g, (letter) => letter.toUpperCase());
}
