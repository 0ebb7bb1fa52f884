import { statSync } from "node:fs";

/** Changes whenever the file does, even if its size and time are put back. Undefined if there is no such file. */
export function stampOf(file: string): string | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
  } catch {
    return undefined;
  }
}
