import { decodeText } from "../../../host/files/encoding.js";
import type { FileChange } from "../../../host/files/journal/journal.js";
import type { Host } from "../../../host/host.js";
import { bold, dim } from "../style.js";
import { oneLine } from "../text.js";
import type { Command } from "../types.js";
import { diffRows, diffTitle } from "../view/diff.js";

export const diff: Command = {
  name: "diff",
  description: "Show the changes that /undo would take back",
  async run({ runtime: { host } }) {
    const changes = await (await host.journal()).changes();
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
