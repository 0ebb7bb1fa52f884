import { UsageError } from "../../../core/index.js";
import { describeJob } from "../../../features/shell/index.js";
import { undoForUser } from "../../../features/undo/index.js";
import { decodeText } from "../../../host/files/encoding.js";
import type { Host } from "../../../host/host.js";
import type { FileChange } from "../../../host/undo/undo.js";
import { bold, clean, dim, oneLine } from "../text.js";
import type { SlashCommand } from "../types.js";
import { diffRows, diffTitle } from "../view/diff.js";

export const undo: SlashCommand = {
  name: "undo",
  description: "Take back the last turn's changes to files",
  run: async ({ runtime }) => clean((await undoForUser(runtime.host)).text),
};

export const diff: SlashCommand = {
  name: "diff",
  description: "Show the changes that /undo would take back",
  async run({ runtime: { host } }) {
    const changes = await (await host.undo()).changes();
    const parts = await Promise.all(changes.map((change) => describe(change, host)));
    return parts.join("\n\n") || "No turn has changed a file.";
  },
};

async function describe({ path, before, after }: FileChange, { paths, secrets }: Host): Promise<string> {
  const { diffOf } = await import("../../../host/files/diff.js");
  const textOf = async (bytes?: Buffer): Promise<string> => (bytes ? secrets.redact(await decodeText(bytes)) : "");
  const [old, fresh] = [await textOf(before), await textOf(after)];
  if (old.includes("\0") || fresh.includes("\0")) return `${bold(oneLine(paths.show(path)))} ${dim("(binary)")}`;
  const change = diffOf(paths.show(path), old, fresh);
  return [diffTitle(change), ...diffRows(change, 500)].join("\n");
}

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
