import type { Command } from "../types.js";

export const clear: Command = {
  name: "clear",
  description: "Start a new conversation",
  async run(chat, _input, signal) {
    await chat.switchTo({}, signal);
    return "This is a new conversation. /resume goes back to an earlier one.";
  },
};
