import { THINKING_LEVELS } from "../../../core/model.js";
import type { Command } from "../types.js";
import { optionOf } from "./option.js";

export const thinking: Command = {
  name: "thinking",
  description: "Choose how much the model reasons",
  options: THINKING_LEVELS,
  async run({ session, display }, input, signal) {
    const choices = THINKING_LEVELS.map((value) => ({ value }));
    const wanted =
      input || (await display.pick("Choose how much the model reasons.", choices, signal, session.thinking));
    if (wanted) session.thinking = optionOf(wanted, THINKING_LEVELS);
    return `Thinking is ${session.thinking}.`;
  },
};
