import { HandloomError, lines, messageOf } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { UndoReport } from "../../host/undo/describe.js";
import { reviewChanges } from "./review.js";
import { turnsOfSession } from "./session-turns.js";

/** Takes back each of a session's turns from a time on, newest first. Gives what it did, for the user and the model. */
export async function rewindFiles(host: Host, session: string, since: number): Promise<string> {
  const { describeUndo } = await import("../../host/undo/describe.js");
  const { gaps } = await reviewChanges(host, { session, since, namesOnly: true });
  const turns = (await turnsOfSession(host, session)).filter(({ at }) => at >= since);
  const reports: UndoReport[] = [];
  const told = (): string[] => reports.map((report) => describeUndo(report));
  for (const { turn } of turns.reverse()) {
    const report = await (await host.undo()).undo({ turn }).catch((error) => {
      throw new HandloomError(lines(...told(), messageOf(error), "The rewind stopped there."), { cause: error });
    });
    if (report) reports.push(report);
  }
  const untold = gaps.filter((gap) => !reports.some(({ notCovered }) => notCovered.includes(gap)));
  return lines(...told(), ...untold.map((gap) => `Not covered: ${gap}`));
}
