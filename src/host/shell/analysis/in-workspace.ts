import type { Settings } from "../../../settings/settings.js";
import type { Paths } from "../../files/paths.js";
import type { Analysis } from "./analyse.js";

/** The command as the gate sees it. The parser loads with the first one. */
export async function analyseIn(
  { settings, paths }: { settings: Settings; paths: Paths },
  command: string,
  cwd = ".",
): Promise<Analysis> {
  const { analyse } = await import("./analyse.js");
  return analyse(command, { cwd: paths.resolve(cwd), home: settings.userHome });
}
