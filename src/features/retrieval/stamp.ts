import { statSync } from "node:fs";
import { attempt } from "../../core/index.js";

/** Changes whenever the file does, even if its size and time are put back. Undefined if there is no such file. */
export function stampOf(file: string): string | undefined {
  const stats = attempt(() => statSync(file));
  return stats?.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
}
