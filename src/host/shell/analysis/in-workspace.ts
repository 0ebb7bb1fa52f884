import { lazy } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import type { Paths } from "../../files/paths.js";
import type { Analysis } from "./analyse.js";

const loadParser = lazy(() => import("./analyse.js"));

/** One call asks three times: for slips, at the gate and before it runs. The answer depends on nothing but the key. */
let last: { key: string; analysis: Analysis } | undefined;

/** The command as the gate sees it. The parser loads with the first one. */
export async function analyseIn(
  { settings, paths }: { settings: Settings; paths: Paths },
  command: string,
  cwd = ".",
): Promise<Analysis> {
  const { analyse } = await loadParser();
  const where = { cwd: paths.resolve(cwd), home: settings.userHome };
  const key = JSON.stringify([command, where]);
  if (last?.key !== key) last = { key, analysis: analyse(command, where) };
  return last.analysis;
}
