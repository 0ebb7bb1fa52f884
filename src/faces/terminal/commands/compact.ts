import { ensureModel } from "../models.js";
import type { Command } from "../types.js";

export const compact: Command = {
  name: "compact",
  description: "Summarise the older messages to make room",
  async run(chat, _input, signal) {
    if (!(await ensureModel(chat, signal))) return undefined;
    let hasSpoken = false;
    for await (const event of chat.session.compact({ signal })) {
      hasSpoken = true;
      await chat.display.show(event);
    }
    return hasSpoken ? undefined : "There is nothing to summarise yet.";
  },
};
