import type { Host } from "../../host/host.js";
import type { Analysis } from "../../host/shell/analysis/analyse.js";

export async function decodeCommand<Args extends { command: string }>(args: Args): Promise<Args> {
  const { decodeEntities } = await import("../../host/shell/analysis/entities.js");
  return { ...args, command: decodeEntities(args.command) };
}

/** The command as the gate sees it. */
export async function analyseIn({ settings, paths }: Host, command: string, cwd = "."): Promise<Analysis> {
  const { analyse } = await import("../../host/shell/analysis/analyse.js");
  return analyse(command, { cwd: paths.resolve(cwd), home: settings.userHome });
}
