import type { PermissionMode } from "../../../core/index.js";
import { PERMISSION_MODES, plural, THINKING_LEVELS, TOOL_SETS, UsageError } from "../../../core/index.js";
import { chooseModel, nameOf, pickModel } from "../models.js";
import { clean, dim } from "../text.js";
import type { Chat, SlashCommand } from "../types.js";

export const model: SlashCommand = {
  name: "model",
  description: "List the models, or switch to [backend/]name",
  async run(chat, input, signal) {
    // kdeps' `/model tool set rounds 50` would be taken for a model's name, and remembered.
    if (/^tool(\s|$)/i.test(input))
      throw new UsageError("/model only chooses a model. Set max_rounds and the like under [agent] in config.toml.");
    const choice = input ? { model: input } : await pickModel(chat, "Choose a model.", signal);
    return choice && `Now using ${clean(nameOf(await chooseModel(chat, signal, choice)))}.`;
  },
};

const PINNED = "A flag or the environment chose the set, and will choose it again at the next start.";

export const tools: SlashCommand = {
  name: "tools",
  description: "Show the tools, or choose auto, lean or full",
  options: TOOL_SETS,
  async run({ runtime, session, display }, input) {
    const { host, registry } = runtime;
    if (input) {
      runtime.setToolSet(optionOf(input, TOOL_SETS));
      await host.store.records("preference").set("user", "tools", runtime.toolSet);
    }
    const shown = await session.tools(display.ask);
    const names = clean(shown.map(({ name }) => registry.find(name)?.tool.label ?? name).join(", "));
    const counts = `${plural(registry.list().length, "tool")}, of which the model is shown ${shown.length}`;
    const lines = [`The set is ${runtime.toolSet}: ${counts}.`, dim(names)];
    return [...lines, ...(input && host.settings.toolsPinned ? [PINNED] : [])].join("\n");
  },
};

const NOTES: Record<PermissionMode, string> = {
  "read-only": "nothing is written or run",
  plan: "reads and runs anything, changes nothing, and proposes a plan",
  ask: "asks before each write and command",
  "workspace-write": "writes here, and runs commands in a sandbox",
  "danger-full-access": "writes anywhere, with no sandbox",
};

export const permission: SlashCommand = {
  name: "permission",
  description: "Choose what the model may do without asking",
  options: PERMISSION_MODES,
  instant: true,
  async run({ runtime, session, display }, input, signal) {
    const choices = PERMISSION_MODES.map((value) => ({ value, note: NOTES[value] }));
    const wanted = input || (await display.pick("Choose a permission mode.", choices, signal, runtime.mode));
    if (wanted) session.setMode(optionOf(wanted, PERMISSION_MODES));
    return `The mode is ${runtime.mode}: ${NOTES[runtime.mode]}.`;
  },
};

export function togglePlan({ runtime, session }: Chat): void {
  session.setMode(runtime.mode === "plan" ? runtime.workMode : "plan");
}

export const plan: SlashCommand = {
  name: "plan",
  description: "Turn plan mode on or off; /plan TEXT plans that",
  run(chat, input) {
    const { runtime } = chat;
    if (!input || runtime.mode !== "plan") togglePlan(chat);
    return input ? { prompt: input } : `The mode is ${runtime.mode}: ${NOTES[runtime.mode]}.`;
  },
};

export const approvals: SlashCommand = {
  name: "approvals",
  description: "List what you have approved, and take one back",
  instant: true,
  async run({ runtime, display }, _input, signal) {
    const all = await runtime.approvals();
    if (all.length === 0) return "No command or edit is approved for longer than one call.";
    const choices = all.map(({ scope, duration }, index) => ({
      value: String(index + 1),
      label: scope,
      note: duration === "always" ? "always in this project" : "for this session",
    }));
    const chosen = all[Number(await display.pick("Choose an approval to take back.", choices, signal)) - 1];
    await chosen?.revoke();
    return chosen && `No longer approved: ${clean(chosen.scope)}.`;
  },
};

export const thinking: SlashCommand = {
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

/** The option that the user typed, in any letter case. */
function optionOf<Option extends string>(input: string, options: readonly Option[]): Option {
  const option = options.find((each) => each === input.toLowerCase());
  if (!option) throw new UsageError(`"${input}" is not a choice here. Use one of ${options.join(", ")}.`);
  return option;
}
