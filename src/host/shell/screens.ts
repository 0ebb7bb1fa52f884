import { LRUCache } from "lru-cache";
import { lines } from "../../core/index.js";
import { readLog } from "./excerpts.js";
import type { RunFiles } from "./job-files.js";
import type { JobScreen } from "./screen.js";
import type { RunResult } from "./types.js";

export type JobScreens = (files: RunFiles) => Promise<JobScreen>;

export function createScreens(): JobScreens {
  const open = new LRUCache<string, Promise<JobScreen>>({ max: 16 });
  return (files) => {
    const screen = open.get(files.stdout) ?? import("./screen.js").then(({ openScreen }) => openScreen(files));
    open.set(files.stdout, screen);
    return screen;
  };
}

/** A screen as a command's output. What `script` itself complains of is in stderr. */
export async function readScreen(
  screen: JobScreen,
  files: RunFiles,
  isWhole?: boolean,
): Promise<Pick<RunResult, "logs" | "output" | "seen">> {
  return {
    logs: [],
    output: lines(await screen.read(isWhole), readLog(files.stderr, String).text.trim()),
    seen: [0, 0],
  };
}
