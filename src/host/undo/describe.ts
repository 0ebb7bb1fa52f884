import { summarise } from "../../core/index.js";
import { nameSome } from "./coverage.js";

/** Paths are relative where they lie inside the working folder. */
export interface UndoReport {
  title: string;
  restored: string[];
  removed: string[];
  leftAlone: string[];
  /** Phrases, each with its reason. */
  notCovered: string[];
}

const MAX_NAMED = 40;

/** The text for both the user and the model. */
export function describeUndo(report: UndoReport | undefined): string {
  if (!report) return "Nothing to undo. Each working folder has its own turns.";
  const { title, restored, removed, leftAlone, notCovered } = report;
  const isWhole = leftAlone.length + notCovered.length === 0;
  const verb = restored.length + removed.length === 0 ? "Could not undo" : isWhole ? "Undid" : "Partly undid";
  const line = (label: string, paths: string[]): string[] =>
    paths.length > 0 ? [`${label}: ${nameSome(paths, MAX_NAMED)}`] : [];
  return [
    `${verb} ${JSON.stringify(summarise(title, 60))}.`,
    ...line("Restored", restored),
    ...line("Removed", removed),
    ...line("Left alone, to keep changes that undo did not record", leftAlone),
    ...notCovered.map((gap) => `Not covered: ${gap}`),
  ].join("\n");
}
