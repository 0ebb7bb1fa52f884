import { dirname } from "node:path";
import { lines, nameSome, summarise } from "../../core/index.js";
import { groupBy } from "./state.js";

/** Paths are relative where they lie inside the working folder. */
export interface UndoReport {
  action: "undo" | "redo";
  turn: string;
  title: string;
  restored: string[];
  removed: string[];
  /** What was put back in git, such as `branch main`. */
  git: string[];
  /** Those of the restored files that someone else changed between two calls. */
  partly: string[];
  leftAlone: string[];
  inUse: string[];
  /** Phrases, each with its reason. */
  gitLeftAlone: string[];
  /** The dependency and build folders that the turn removed. */
  regenerable: string[];
  notCovered: string[];
}

const MAX_NAMED = 40;

/** A folder stands for what is listed in it, so that one large folder does not hide all else. */
function byFolder(paths: string[]): string[] {
  const listed = new Set(paths);
  const topOf = (path: string): string =>
    path !== dirname(path) && listed.has(dirname(path)) ? topOf(dirname(path)) : path;
  return [...groupBy(paths, topOf)].map(([top, { length }]) => (length > 1 ? `${top} (and ${length - 1} in it)` : top));
}

export const isNothing = ({ restored, removed, git }: UndoReport): boolean =>
  restored.length + removed.length + git.length === 0;

/** The text for both the user and the model. A preview says what would be done. */
export function describeUndo(report: UndoReport, isPreview = false): string {
  const { action, title, restored, removed, git, partly, leftAlone, inUse, gitLeftAlone, regenerable, notCovered } =
    report;
  const isWhole = [partly, leftAlone, inUse, gitLeftAlone, regenerable, notCovered].every(({ length }) => length === 0);
  const did = action === "undo" ? "undid" : "redid";
  const verb = isPreview ? `to ${action}` : isNothing(report) ? `could not ${action}` : isWhole ? did : `partly ${did}`;
  const line = (label: string, paths: string[]): string | false =>
    paths.length > 0 && `${label}: ${nameSome(paths.length > MAX_NAMED ? byFolder(paths) : paths, MAX_NAMED)}`;
  const back = action === "undo" ? "redo" : "undo";
  const force = isPreview ? `${action} --force` : `${back}, and then ${action} --force`;
  return lines(
    `${verb[0]?.toUpperCase()}${verb.slice(1)} ${JSON.stringify(summarise(title, 60))}${isPreview ? ":" : "."}`,
    line(isPreview ? "Restore" : "Restored", restored),
    line(isPreview ? "Remove" : "Removed", removed),
    line(isPreview ? "Restore in git" : "Restored in git", git),
    line("Back only to the version that someone else saved during the turn", partly),
    line("Left alone, to keep changes that undo did not record", leftAlone),
    line("Left alone, since a running program has it open", inUse),
    line("Left alone in git", gitLeftAlone),
    line("Never copied, so install or build again", regenerable),
    ...notCovered.map((gap) => `Not covered: ${gap}`),
    leftAlone.length + inUse.length > 0 &&
      `To take back what was left alone too${inUse.length > 0 ? ", once that program has ended" : ""}: ${force}.`,
  );
}
