import { oneLine, table } from "../text.js";
import type { Command } from "../types.js";

const KEYS: [string, string][] = [
  ["Enter", "Send; during a turn, steer its next round"],
  ["Ctrl+J", "New line; also Shift+Enter, Alt+Enter, or \\ then Enter"],
  ["Up, Down", "History; Up also takes back what is queued"],
  ["@path", "Attach a file, a folder's listing or an image"],
  ["!command", "Run it, and let the model see the output"],
  ["Esc", "End the turn"],
  ["Ctrl+C", "Cancel the running tool, else end the turn, else clear"],
  ["Ctrl+Z", "Make the running command a job; at the prompt, suspend"],
  ["Ctrl+D", "Exit"],
];

export const help: Command = {
  name: "help",
  description: "List the commands and keys",
  instant: true,
  run(chat) {
    const rows = chat
      .commands()
      .map(({ name, description }): [string, string] => [`/${name}`, oneLine(description, 60)]);
    return table([...rows, ["", ""], ...KEYS]);
  },
};
