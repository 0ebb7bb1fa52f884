import type { Command } from "../types.js";

export const exit: Command = {
  name: "exit",
  description: "Leave; jobs go on",
  instant: true,
  run: ({ display }) => void display.exit(),
};
