import type { UserCommand } from "../../../core/index.js";
import type { Runtime } from "../../../runtime/runtime.js";
import { clean, oneLine, table } from "../text.js";
import type { SlashCommand } from "../types.js";
import { approvals, model, permission, plan, thinking, tools } from "./choices.js";
import { diff } from "./diff.js";
import { rewind } from "./rewind.js";
import { clear, exit, fork, name, resume } from "./sessions.js";
import { copy, exportCommand } from "./share.js";
import { compact, context, cost } from "./usage.js";
import { jobs, redo, undo } from "./work.js";

export const KEYS: [string, string][] = [
  ["Enter", "Send; during a turn, steer its next round"],
  ["Ctrl+J", "New line; also Shift+Enter, Alt+Enter, or \\ then Enter"],
  ["Up, Down", "History; Up also takes back what is queued"],
  ["@path", "Attach a file, a folder's listing or an image"],
  ["!command", "Run it, and let the model see the output"],
  ["Shift+Tab", "Turn plan mode on or off"],
  ["Esc", "End the turn; twice at an empty prompt, rewind"],
  ["Ctrl+O", "Show a call's whole output and diffs"],
  ["Ctrl+G", "Write the message in your editor"],
  ["Ctrl+V", "Paste an image"],
  ["Ctrl+C", "Cancel the running tool, else end the turn, else clear"],
  ["Ctrl+Z", "Make the running command a job; at the prompt, suspend"],
  ["Ctrl+D", "Exit"],
];

const help: SlashCommand = {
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

const OWN = [
  ...[help, model, tools, thinking, plan, permission, approvals],
  ...[diff, undo, redo, rewind, jobs],
  ...[compact, context, cost],
  ...[name, fork, clear, resume, copy, exportCommand, exit],
];

/** The terminal's own commands, then those of the features. Of two with one name, the first is used. */
export function allCommands(runtime: Runtime): SlashCommand[] {
  const adapt = (command: UserCommand): SlashCommand => ({
    name: command.name,
    description: oneLine(`${command.description} ${command.hint ?? ""}`),
    async run(_chat, input) {
      const outcome = await command.run(input);
      return "text" in outcome ? clean(runtime.host.secrets.redact(outcome.text)) : outcome;
    },
  });
  const all = [...OWN, ...runtime.commands().map(adapt)];
  const taken = new Set<string>();
  return all.filter(({ name }) => !taken.has(name.toLowerCase()) && taken.add(name.toLowerCase()));
}

/** A line that starts with a path, such as /etc/hosts, is a message. */
export function parseCommand(line: string): { name: string; input: string } | undefined {
  const [, name, input = ""] = /^\/([\p{L}\d_:-]+)(?:\s+(.*))?$/su.exec(line) ?? [];
  return name ? { name: name.toLowerCase(), input } : undefined;
}
