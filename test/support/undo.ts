import { spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { createPaths } from "../../src/host/files/paths.js";
import { openArchive } from "../../src/host/undo/archive.js";
import { limitsOf } from "../../src/host/undo/coverage.js";
import { createUndo } from "../../src/host/undo/undo.js";
import { bareTurn } from "./call.js";
import { scratch } from "./scratch.js";

export const { pid: deadPid } = spawnSync("true");

/** A report with nothing in it but these fields. */
export function report(fields) {
  const lists = "restored removed git partly leftAlone inUse gitLeftAlone regenerable notCovered".split(" ");
  return { ...Object.fromEntries(lists.map((name) => [name, []])), ...fields };
}

/** All that git knows of a repository, and whether it has every object for that. */
export const GIT_STATE = `git symbolic-ref -q HEAD; git rev-parse -q --verify HEAD; git for-each-ref
  git stash list --format=%H; git ls-files --stage -v; git fsck --connectivity-only --no-dangling 2>&1 | grep -v notice:; true`;

/** A scratch folder with undo. `open` gives a further recorder, as another process would have. */
export async function undoSpace(files = {}, limits = {}) {
  const space = scratch(files);
  const settings = await space.settings();
  function open(overrides = {}) {
    const own = { ...settings, ...overrides };
    const undo = createUndo(own, createPaths(own), { limits: { ...limitsOf(own), ...limits } });
    onTestFinished(undo.close);
    return undo;
  }
  async function sql(text, ...values) {
    const db = await openArchive(settings.home);
    const rows = db.all(text, ...values);
    db.close();
    return rows;
  }
  const undo = open();
  return {
    ...space,
    settings,
    open,
    undo,
    sql,
    /** A shell command of the agent's, in a turn of its own unless one is given. */
    run: (command, turn = bareTurn()) => undo.watch(turn, async () => space.sh(command)),
    /** A file tool's write. */
    write: (name, content, turn = bareTurn()) =>
      undo.track(turn, [space.path(name)], async () => space.put({ [name]: content })),
    /** Starts a call in another process, which gets as far as `work` and is then gone. */
    async killDuring(start, work) {
      const doomed = open();
      await new Promise((reached, failed) => {
        start(doomed, () => new Promise(() => Promise.resolve().then(work).then(reached, failed))).catch(failed);
      });
      await sql("UPDATE calls SET pid = ? WHERE rowid = (SELECT max(rowid) FROM calls)", deadPid);
    },
  };
}
