import { onTestFinished } from "vitest";
import { createPaths } from "../../src/host/files/paths.js";
import { LIMITS } from "../../src/host/undo/coverage.js";
import { createUndo } from "../../src/host/undo/undo.js";
import { bareTurn } from "./call.js";
import { scratch } from "./scratch.js";

/** A scratch folder with undo. `open` gives a further recorder, as another process would have. */
export async function undoSpace(files = {}, limits = {}) {
  const space = scratch(files);
  const settings = await space.settings();
  function open(overrides = {}) {
    const own = { ...settings, ...overrides };
    const undo = createUndo(own, createPaths(own), { ...LIMITS, ...limits });
    onTestFinished(undo.close);
    return undo;
  }
  const undo = open();
  return {
    ...space,
    settings,
    open,
    undo,
    /** A shell command of the agent's, in a turn of its own unless one is given. */
    run: (command, turn = bareTurn()) => undo.watch(turn, async () => space.sh(command)),
    /** A file tool's write. */
    write: (name, content, turn = bareTurn()) =>
      undo.track(turn, [space.path(name)], async () => space.put({ [name]: content })),
  };
}
