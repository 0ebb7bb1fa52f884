import { join } from "node:path";
import type { Settings } from "../../settings/settings.js";

/** Where a repository's files are kept. A file has its own name there only once it is whole and checked. */
export function modelFolder(repo: string, settings: Settings): string {
  return join(settings.home, "models", repo);
}
