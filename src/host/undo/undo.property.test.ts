import fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { scratch } from "../../../test/support/scratch.js";
import { createPaths, realPath } from "../files/paths.js";
import { createUndo } from "./undo.js";

const path = fc.array(fc.constantFrom("a", "b", "é c"), { minLength: 1, maxLength: 3 }).map((parts) => join(...parts));
const step = fc.record({
  kind: fc.constantFrom("write", "write", "tool", "remove", "folder", "link", "chmod", "move"),
  path,
  other: path,
  bytes: fc.uint8Array({ maxLength: 2 }),
  mode: fc.constantFrom(0o700, 0o755, 0o750),
});
const steps = fc.array(step, { minLength: 1, maxLength: 4 });
const turns = fc.array(fc.array(steps, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 4 });

function picture(folder) {
  return fs.readdirSync(folder).map((name) => {
    const file = join(folder, name);
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return [name, fs.readlinkSync(file)];
    return [name, stats.mode, stats.isDirectory() ? picture(file) : fs.readFileSync(file, "hex")];
  });
}

/** Steps that the system refuses, such as writing to a folder, change nothing and are fine. */
function apply(root, { kind, path, other, bytes, mode }) {
  const file = join(root, path);
  try {
    if (kind === "remove" || kind === "link") fs.rmSync(file, { recursive: true, force: true });
    if (kind === "chmod") fs.chmodSync(file, mode);
    if (kind === "move") fs.renameSync(file, join(root, other));
    if (kind === "link") fs.symlinkSync(join(root, other), file);
    if (kind === "folder") fs.mkdirSync(file, { recursive: true });
    if (kind === "write" || kind === "tool") {
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, bytes);
    }
  } catch (error) {
    if (!error.syscall) throw error;
  }
}

test("undo restores any sequence of changes byte for byte, turn by turn", { timeout: 60_000 }, async () => {
  const property = fc.asyncProperty(fc.array(step), turns, async (start, turns) => {
    const space = scratch();
    const settings = await space.settings();
    const open = () => createUndo(settings, createPaths(settings));
    for (const each of start) apply(space.cwd, each);

    const writer = open();
    const history = [];
    for (const calls of turns) {
      const [turn, before] = [bareTurn(), picture(space.cwd)];
      for (const call of calls) {
        const run = async (each) => {
          if (each.kind !== "tool") return apply(space.cwd, each);
          const file = realPath(space.path(each.path));
          await writer.track(turn, [file], async () => apply("/", { ...each, path: file }));
        };
        if (call.length === 1 && call[0].kind === "tool") await run(call[0]);
        else {
          await writer.watch(turn, async () => {
            for (const each of call) await run(each);
          });
        }
      }
      if (JSON.stringify(picture(space.cwd)) !== JSON.stringify(before)) history.push(before);
    }
    await writer.close();

    const reader = open();
    for (const before of history.toReversed()) {
      expect(await reader.undo()).toMatchObject({ leftAlone: [], notCovered: [] });
      expect(picture(space.cwd)).toEqual(before);
    }
    expect(await reader.undo()).toBeUndefined();
    await reader.close();
  });
  await fc.assert(property, { numRuns: 150 });
});
