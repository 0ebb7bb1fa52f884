import { undoForUser } from "../../../assemble/features/undo.js";
import { clean } from "../text.js";
import type { Command } from "../types.js";

export const undo: Command = {
  name: "undo",
  description: "Take back the last turn's changes to files",
  run: async ({ runtime }) => clean((await undoForUser(runtime.host)).text),
};
