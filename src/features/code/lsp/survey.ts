import { statSync } from "node:fs";
import type { Host } from "../../../host/host.js";

export const MAX_FILES = 50_000;

/** When each file of the workspace last changed, but for those that are ignored or closed to reading. */
export type FileTimes = Map<string, number>;

/** The protocol's numbers. */
const [CREATED, CHANGED, DELETED] = [1, 2, 3];

export interface DiskChange {
  path: string;
  type: number;
}

/** Looks at the disk each time, since a watcher's news of a command's changes could come after the next question. */
export async function takeSurvey({ search, settings }: Host, signal: AbortSignal): Promise<FileTimes> {
  const survey: FileTimes = new Map();
  for (const root of settings.workspace) {
    for await (const path of search.files({ path: root }, { signal, authorize: async () => ({}) })) {
      // Not the time of modification, which `mv` and `cp -p` carry over.
      const changedAt = statSync(path, { throwIfNoEntry: false })?.ctimeMs;
      if (changedAt !== undefined && survey.set(path, changedAt).size >= MAX_FILES) return survey;
    }
  }
  return survey;
}

export function changesBetween(before: FileTimes, after: FileTimes): DiskChange[] {
  const changes: DiskChange[] = [];
  for (const path of before.keys()) if (!after.has(path)) changes.push({ path, type: DELETED });
  for (const [path, changedAt] of after) {
    if (before.get(path) !== changedAt) changes.push({ path, type: before.has(path) ? CHANGED : CREATED });
  }
  return changes;
}
