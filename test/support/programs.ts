import { foldersOf, programsIn } from "../../src/host/processes/search-path.js";

export const findProgram = (name, env) => programsIn(foldersOf(env.PATH), name).next().value;

/** Skips the test and says why. In CI it fails instead, since `.ci/run` installs everything. */
export function missing(context, what) {
  if (process.env.CI) throw new Error(`${what} is missing, and .ci/run should have provided it`);
  context.skip(`${what} is missing`);
}

/** The path of a system program that the test needs. */
export function needProgram(context, name) {
  return findProgram(name, process.env) ?? missing(context, name);
}
