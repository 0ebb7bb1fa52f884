import { HandloomError, lines, messageOf, plural } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { UndoReport } from "../../host/undo/describe.js";
import { reviewChanges } from "./review.js";
import { turnsOfSession } from "./session-turns.js";
import { leaveWord } from "./word.js";

/** Takes back each of a session's turns from a time on, newest first. Gives what it did, and leaves word of it for that session. */
export async function rewindFiles(host: Host, session: string, since: number): Promise<string> {
  const { describeUndo } = await import("../../host/undo/describe.js");
  const { gaps } = await reviewChanges(host, { session, since, namesOnly: true });
  const turns = (await turnsOfSession(host, session)).filter(({ at }) => at >= since);
  const reports: UndoReport[] = [];

  function told(): string {
    if (reports.length === 0) return lines(...gaps.map((gap) => `Not covered: ${gap}`));
    const all = reports.reduce(joined);
    const text = describeUndo({ ...all, notCovered: [...new Set([...all.notCovered, ...gaps])] });
    if (reports.length === 1) return text;
    // The advice on --force is for a single turn.
    return text.replace(/\.$/m, ` and ${plural(reports.length - 1, "later turn")}.`).replace(/\n.*--force\.$/, "");
  }

  try {
    for (const { turn } of turns.reverse()) {
      const report = await (await host.undo()).undo({ turn });
      if (report) reports.push(report);
    }
    return told();
  } catch (error) {
    throw new HandloomError(lines(told(), messageOf(error), "The rewind stopped there."), { cause: error });
  } finally {
    if (reports.length > 0)
      await leaveWord(host, session, told()).catch((error) => host.log("rewind left no word", { error }));
  }
}

/** What the older turn's undo did to a path is what stands. */
function joined(newer: UndoReport, older: UndoReport): UndoReport {
  const settled = new Set([...older.restored, ...older.removed]);
  const [restored, removed] = [newer.restored, newer.removed].map((paths) =>
    paths.filter((path) => !settled.has(path)),
  );
  const lists = Object.entries({ ...newer, restored, removed }).flatMap(([key, list]) =>
    Array.isArray(list) ? [[key, [...new Set([...list, ...(older[key as keyof UndoReport] ?? [])])].sort()]] : [],
  );
  return { ...older, ...Object.fromEntries(lists) };
}
