import { onTestFinished } from "vitest";
import { createJournal } from "../../src/host/files/journal/journal.js";
import { LIMITS } from "../../src/host/files/journal/limits.js";
import { createPaths } from "../../src/host/files/paths.js";
import { bareTurn } from "./call.js";
import { scratch } from "./scratch.js";

/** A scratch folder with a journal. `open` gives a further journal, as another process would have. */
export async function journaled(files = {}, limits = {}) {
  const space = scratch(files);
  const settings = await space.settings();
  function open(overrides = {}) {
    const own = { ...settings, ...overrides };
    const journal = createJournal(own, createPaths(own), { ...LIMITS, ...limits });
    onTestFinished(journal.close);
    return journal;
  }
  const journal = open();
  return {
    ...space,
    settings,
    open,
    journal,
    /** A shell command of the agent's, in a turn of its own unless one is given. */
    run: (command, turn = bareTurn()) => journal.watch(turn, async () => space.sh(command)),
    /** A file tool's write. */
    write: (name, content, turn = bareTurn()) =>
      journal.track(turn, [space.path(name)], async () => space.put({ [name]: content })),
  };
}
