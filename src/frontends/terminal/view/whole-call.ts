// What Ctrl+O shows: a call without the cuts that the transcript made.
import { formatBytes, messageOf } from "../../../core/index.js";
import { reviewChanges, turnsOfSession } from "../../../features/undo/index.js";
import { readRegular } from "../../../host/files/regular.js";
import type { Host } from "../../../host/host.js";
import { bold, clean, dim, oneLine, yellow } from "../text.js";
import type { Page } from "../types.js";
import { diffPage, diffRows, diffTitle } from "./diff.js";
import type { PastCall } from "./transcript.js";
import { forUser, spillOf, verbOf } from "./wording.js";

const MAX_OUTPUT_BYTES = 16_000_000;

export function wholeCall(host: Host, { name, target, command, startedAt, end, session }: PastCall): Page {
  const title = oneLine(target, 60);
  const { diffs = [], changed = [] } = end.details;

  /** Undo keeps a turn's changes, not a call's. */
  async function turnsDiffs(paths: string[]): Promise<string[]> {
    const turn = (await turnsOfSession(host, session)).findLast(({ at }) => at <= startedAt)?.turn;
    const lines = turn ? diffPage(await reviewChanges(host, { session, turn, paths })).lines : [];
    const heading = `What this turn changed in ${paths.length === 1 ? "that file" : "those files"}:`;
    return lines.length > 0 ? [dim(heading), ...lines] : [dim("By the turn's end, the files were as before it.")];
  }

  async function changes(): Promise<string[]> {
    const isCut = diffs.some(({ diff }) => /\n… \d+ more lines?$/.test(diff));
    if (diffs.length > 0 && !isCut) return diffs.flatMap((diff) => [diffTitle(diff), ...diffRows(diff), ""]);
    const paths = (isCut ? diffs : changed).map(({ path }) => path);
    return paths.length > 0 ? turnsDiffs(paths) : [];
  }

  return {
    title: `${verbOf(name)} ${title}`,
    async load() {
      const typed = command && command.trim() !== title ? clean(command).split("\n").map(bold) : [];
      const parts = [typed, diffs.length > 0 ? [] : outputOf(end.text, host), await changes()];
      return { lines: parts.filter(({ length }) => length > 0).flatMap((part) => ["", ...part]) };
    },
  };
}

function outputOf(text: string, { spills, secrets }: Host): string[] {
  const linesOf = (whole: string): string[] => clean(forUser(whole)).trimEnd().split("\n");
  const spill = spillOf(text);
  if (!spill) return linesOf(text);
  try {
    const path = spills.pathOf(spill.address);
    const source = readRegular(path, "The output", MAX_OUTPUT_BYTES);
    if (source && source.size <= MAX_OUTPUT_BYTES)
      return forUser(secrets.redact(clean(source.start.toString())))
        .trimEnd()
        .split("\n");
    return [
      yellow(`This is its start and end. The whole is over ${formatBytes(MAX_OUTPUT_BYTES)}: ${path}`),
      ...linesOf(text),
    ];
  } catch (error) {
    return [yellow(`This is its start and end. ${forUser(messageOf(error))}`), ...linesOf(text)];
  }
}
