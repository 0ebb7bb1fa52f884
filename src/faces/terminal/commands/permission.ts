import { PERMISSION_MODES, type PermissionMode } from "../../../core/permission.js";
import type { Command } from "../types.js";
import { optionOf } from "./option.js";

const NOTES: Record<PermissionMode, string> = {
  "read-only": "nothing is written or run",
  ask: "asks before each write and command",
  "workspace-write": "writes here, and runs commands in a sandbox",
  "danger-full-access": "writes anywhere, with no sandbox",
};

export const permission: Command = {
  name: "permission",
  description: "Choose what the model may do without asking",
  options: PERMISSION_MODES,
  instant: true,
  async run({ runtime, display }, input, signal) {
    const choices = PERMISSION_MODES.map((value) => ({ value, note: NOTES[value] }));
    const wanted = input || (await display.pick("Choose a permission mode.", choices, signal, runtime.mode));
    if (wanted) runtime.mode = optionOf(wanted, PERMISSION_MODES);
    return `The mode is ${runtime.mode}: ${NOTES[runtime.mode]}.`;
  },
};
