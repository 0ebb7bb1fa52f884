import { lazy, quote } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { capture, type Starters } from "./capture.js";

const TIMEOUT_MS = 2000;
/** Each costs a process, which a long script would feel. */
const MAX_REWRITES = 16;
/** 3 is rtk's own "ask", which is also what it says when it has no rules. The gate has decided already. */
const CARRIES_REWRITE = [0, 3];
/** The word `rtk` as the program, after any assignments. */
const INVOKES_RTK = /^((?:\w+=[\w./:,-]* +)*)rtk(?= )/;

/** Gives a function that has rtk rewrite a command. On any doubt or failure, the command stays as it is. */
export function createRtk(settings: Settings, starters: Starters): (command: string) => Promise<string> {
  const rtk = settings.tools.bash.rtk ? starters.launcher.programs.find("rtk") : undefined;
  if (!rtk) return async (command) => command;

  let isWedged = false;

  const rewrite = async (command: string): Promise<string | undefined> => {
    if (isWedged) return undefined;
    const request = { argv: [rtk, "rewrite", command], timeoutMs: TIMEOUT_MS, grant: { isUnconfined: true } };
    const answer = await capture(starters, request, { signal: new AbortController().signal }).catch(() => undefined);
    if (answer?.timedOut) isWedged = true;
    const text = answer && CARRIES_REWRITE.includes(answer.code) && !answer.timedOut ? answer.stdout.trim() : "";
    // A rewrite that drops or changes a word changes the meaning: `python3 -m pytest` is not `pytest`.
    if (text.replace(INVOKES_RTK, "$1").replace(/ +/g, " ").trim() !== command.replace(/ +/g, " ").trim())
      return undefined;
    // By its path, so that the rtk that was verified is the one that runs.
    return INVOKES_RTK.test(text) ? text.replace(INVOKES_RTK, (_, before) => before + quote(rtk)) : undefined;
  };
  // An unrelated program has the same name.
  const isReal = lazy(async () => !!(await rewrite("git status")));

  return async (command) => {
    const { visibleCommands } = await import("./analysis/rewrite-points.js");
    const ranges = visibleCommands(command).slice(0, MAX_REWRITES);
    if (ranges.length === 0 || !(await isReal())) return command;
    let text = command;
    // From the end, so that the earlier ranges stay true.
    for (const { start, end } of ranges.toReversed()) {
      const part = command.slice(start, end);
      text = text.slice(0, start) + ((await rewrite(part)) ?? part) + text.slice(end);
    }
    return text;
  };
}
