// The ports of this machine at which a workspace's commands serve. Each gateway keeps a file of its own among the jobs.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import { entriesMatching } from "../../files/regular.js";
import { liveMarks } from "../../processes/tree.js";
import { jobsFolder } from "../job-files.js";

export function portsFile(settings: Settings, mark: string): string {
  return join(jobsFolder(settings), `${mark}.ports`);
}

export function portsIn(file: string): number[] {
  return attempt(() => JSON.parse(readFileSync(file, "utf8"))) ?? [];
}

export function isPublished(port: number, settings: Settings): boolean {
  const files = entriesMatching(jobsFolder(settings), /\.ports$/).filter((file) => portsIn(file).includes(port));
  return files.some((file) => liveMarks().has(basename(file, ".ports")));
}
