import { UsageError } from "../../../core/errors.js";
import { describeJob } from "../../../tools/shell/wording.js";
import { clean } from "../text.js";
import type { Command } from "../types.js";

export const jobs: Command = {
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
