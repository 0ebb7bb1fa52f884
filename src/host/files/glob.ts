import { createContext, Script } from "node:vm";
import picomatch from "picomatch";
import { formatDuration, ToolError } from "../../core/index.js";

const MAX_LENGTH = 4096;
const MATCH_MS = 1000;
/** Matching backtracks, and each further wildcard or group multiplies the time. This many are always quick. */
const FEW_BRANCHES = 4;

export function refuseLongGlob(glob: string): void {
  if (glob.length > MAX_LENGTH) throw new ToolError(`A glob may have ${MAX_LENGTH} characters. Shorten it.`);
}

/** Compiles a glob that a model or a request wrote. */
export function compileGlob(glob: string, options?: picomatch.PicomatchOptions): (path: string) => boolean {
  refuseLongGlob(glob);
  const isMatch = picomatch(glob, options);
  if ((glob.match(/\*+|[({]/g) ?? []).length <= FEW_BRANCHES) return (path) => isMatch(path);

  // Only a script's time limit can interrupt a regular expression.
  const [script, context] = [new Script("isMatch(path)"), createContext({ isMatch })];
  return (path) => {
    try {
      return script.runInContext(Object.assign(context, { path }), { timeout: MATCH_MS });
    } catch {
      throw new ToolError(`The glob takes over ${formatDuration(MATCH_MS)} to match one path. Use fewer wildcards.`);
    }
  };
}
