import { commandsOf } from "../../../assemble/commands.js";
import type { Runtime } from "../../../assemble/types.js";
import type { UserCommand } from "../../../core/feature.js";
import { clean, oneLine } from "../text.js";
import type { Command } from "../types.js";
import { clear } from "./clear.js";
import { compact } from "./compact.js";
import { context } from "./context.js";
import { diff } from "./diff.js";
import { exit } from "./exit.js";
import { help } from "./help.js";
import { jobs } from "./jobs.js";
import { model } from "./model.js";
import { permission } from "./permission.js";
import { resume } from "./resume.js";
import { thinking } from "./thinking.js";
import { tools } from "./tools.js";
import { undo } from "./undo.js";

const OWN = [help, model, tools, permission, thinking, undo, diff, jobs, compact, context, clear, resume, exit];

/** The terminal's own commands, then those of the features, which cannot take their names. */
export function allCommands(runtime: Runtime): Command[] {
  const adapt = (command: UserCommand): Command => ({
    name: command.name,
    description: oneLine(command.description),
    async run(_chat, input) {
      const outcome = await command.run(input);
      return "text" in outcome ? clean(runtime.host.secrets.redact(outcome.text)) : outcome;
    },
  });
  const added = commandsOf(runtime);
  return [...OWN, ...added.filter(({ name }) => !OWN.some((own) => own.name === name)).map(adapt)];
}

/** A line that starts with a path, such as /etc/hosts, is a message. */
export function parseCommand(line: string): { name: string; input: string } | undefined {
  const [, name, input = ""] = /^\/([\p{L}\d_:-]+)(?:\s+(.*))?$/su.exec(line) ?? [];
  return name ? { name: name.toLowerCase(), input } : undefined;
}
