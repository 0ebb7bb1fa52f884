import { UsageError } from "../../../core/index.js";
import { describeJob } from "../../../features/shell/index.js";
import { undoForUser } from "../../../features/undo/index.js";
import { clean } from "../text.js";
import type { MenuItem, SlashCommand } from "../types.js";

const YES_OR_NO: MenuItem[] = [
  { value: "yes", label: "Yes" },
  { value: "no", label: "No" },
];

/** Lists what it would change and asks first, where someone can answer. */
const undoCommand = (name: "undo" | "redo", description: string): SlashCommand => ({
  name,
  description,
  options: ["--force"],
  async run({ runtime: { host }, display }, input, signal) {
    const force = /^(--)?force$/.test(input);
    if (input && !force) throw new UsageError(`Use /${name}, or /${name} --force for files that have changed since.`);
    if (!display.ask) return clean((await undoForUser(host, name, { force })).text);
    const { turn, text } = await undoForUser(host, name, { force, dryRun: true });
    if (!turn) return text;
    display.say(clean(text));
    const question = `Go on and ${name} it?`;
    const answer = await (display.isInteractive
      ? display.pick(question, YES_OR_NO, signal)
      : display.ask({ id: turn, question, options: ["yes", "no"] }, signal));
    return /^y(es)?$/i.test(String(answer).trim())
      ? clean((await undoForUser(host, name, { force, turn })).text)
      : "Nothing was changed.";
  },
});

export const undo = undoCommand("undo", "Take back the last turn's changes to files and git");
export const redo = undoCommand("redo", "Take back the last undo");

export const jobs: SlashCommand = {
  name: "jobs",
  description: "List the background jobs; /jobs kill N stops one",
  instant: true,
  async run({ runtime }, input) {
    const { shell, secrets } = runtime.host;
    const id = /^kill\s+(\d+)$/i.exec(input)?.[1];
    if (input && !id) throw new UsageError("Use /jobs to list the jobs, or /jobs kill N to stop one.");
    if (id) await shell.jobs.kill(Number(id));
    const lines = (await shell.jobs.list()).map(describeJob);
    return clean(secrets.redact(lines.join("\n"))) || "There are no jobs.";
  },
};
