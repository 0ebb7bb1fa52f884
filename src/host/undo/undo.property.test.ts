import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { GIT_STATE, undoSpace } from "../../../test/support/undo.js";
import { realPath } from "../files/paths.js";
import { namesIn, raw } from "./names.js";

const name = fc.constantFrom("a", "b", "é c", "ignored.log", "not-utf8-\udce9");
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => join(...parts));
const fileStep = fc.record({
  kind: fc.constantFrom("write", "write", "tool", "large", "poke", "remove", "folder", "link", "chmod", "move"),
  path,
  other: path,
  bytes: fc.uint8Array({ maxLength: 2 }),
  mode: fc.constantFrom(0o700, 0o755, 0o750),
});
const gitStep = fc
  .constantFrom(
    ...["git add -A", "git add -A; git commit -m more", "git commit --amend -m other", "git rm -rf --cached a"],
    ...["git branch x", "git branch x/y", "git branch -D x x/y", "git checkout -B x", "git checkout --detach"],
    ...["git checkout main", "git merge x", "git tag -fam t t", "git tag -d t", "git reset --hard HEAD~1"],
    ...["git stash -u", "git stash pop", "git stash drop", "git clean -fdx -e mine", "git pack-refs --all"],
    ...["git reflog expire --expire-unreachable=now --all; git gc --prune=now", "rm -rf .git", "git init -b main"],
  )
  .map((command) => ({ kind: "git", command }));

function turnsOf(step) {
  const call = fc.record({
    steps: fc.array(step, { minLength: 1, maxLength: 4 }),
    /** Which of two processes makes it. The other one makes the file tools' writes meanwhile. */
    process: fc.nat(1),
    isKilled: fc.nat(5).map((number) => number === 5),
  });
  return fc.array(fc.array(call, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 4 });
}

const LARGE = createHash("shake128", { outputLength: 200_000 }).digest();

function filesIn(folder) {
  return namesIn(folder)
    .filter((name) => name !== ".git" && name !== "mine")
    .map((name) => {
      const file = raw(join(folder, name));
      const stats = fs.lstatSync(file);
      if (stats.isSymbolicLink()) return [name, fs.readlinkSync(file, "hex")];
      if (stats.isDirectory()) return [name, stats.mode, filesIn(join(folder, name))];
      return [name, stats.mode, createHash("md5").update(fs.readFileSync(file)).digest("hex")];
    });
}

/** Steps that the system or git refuses, such as writing to a folder, change nothing and are fine. */
function apply(j, { kind, command, path, other, bytes, mode }) {
  if (kind === "git") return j.sh(`(${command}) || true`);
  const [file, second] = [path, other].map((each) => raw(j.path(each)));
  try {
    if (kind === "remove" || kind === "link") fs.rmSync(file, { recursive: true, force: true });
    if (kind === "chmod") fs.chmodSync(file, mode);
    if (kind === "move") fs.renameSync(file, second);
    if (kind === "link") fs.symlinkSync(second, file);
    if (kind === "folder") fs.mkdirSync(file, { recursive: true });
    if (kind === "poke") fs.writeFileSync(file, bytes, { flag: "r+" });
    if (kind === "write" || kind === "tool" || kind === "large") {
      fs.mkdirSync(raw(dirname(j.path(path))), { recursive: true });
      fs.writeFileSync(file, kind === "large" ? Buffer.concat([bytes, LARGE, bytes]) : bytes);
    }
  } catch (error) {
    if (!error.syscall) throw error;
  }
}

async function holds(start, turns, isRepository) {
  const j = await undoSpace({
    "../home/.gitconfig": "[user]\nname = Dev\nemail = dev@example.invalid\n[gc]\nauto = 0\n",
    "../home/.config/git/ignore": "*.log\nmine\n",
  });
  j.env.GIT_CEILING_DIRECTORIES = j.root;
  for (const step of start) apply(j, step);
  if (isRepository) j.sh("git init -qb main; git add -A; git commit -q --allow-empty -m first");
  const picture = () => [filesIn(j.cwd), j.has(".git") && j.sh(GIT_STATE)];

  const processes = [j.open(), j.open()];
  const history = [picture()];
  for (const [index, calls] of turns.entries()) {
    const turn = bareTurn({ id: `${index}` });
    for (const { steps, process, isKilled } of calls) {
      async function run() {
        for (const step of steps) {
          // A tool's path is text, and is resolved.
          const file = step.kind === "tool" ? realPath(j.path(step.path.toWellFormed())) : "";
          if (!file.startsWith(j.cwd) || file.includes("\uFFFD")) apply(j, step);
          else await processes[1 - process].track(turn, [file], async () => apply(j, { ...step, path: file }));
        }
      }
      if (isKilled) await j.killDuring((undo, work) => undo.watch(turn, work), run);
      else if (
        steps.length === 1 &&
        steps[0].kind === "tool" &&
        steps[0].path.isWellFormed() &&
        !j.sh("find . -type l")
      )
        await run();
      else await processes[process].watch(turn, run);
    }
    // The user's own work between turns is no turn's.
    await processes[0].list();
    j.put({ mine: `${index}` });
    history.push(picture());
  }

  const reader = j.open();
  const clean = { leftAlone: [], gitLeftAlone: [], notCovered: [], partly: [] };
  const undone = [];
  for (let outcome = await reader.undo(); outcome; outcome = await reader.undo()) {
    expect(outcome).toMatchObject(clean);
    expect(picture()).toEqual(history[outcome.turn]);
    undone.unshift(outcome.turn);
  }
  expect(picture()).toEqual(history[0]);
  for (const turn of undone) {
    expect(await reader.redo()).toMatchObject({ ...clean, turn });
    expect(picture()).toEqual(history[Number(turn) + 1]);
  }
  expect([await reader.redo(), j.read("mine")]).toEqual([undefined, `${turns.length - 1}`]);
  await Promise.all([reader, ...processes].map((undo) => undo.close()));
}

const RUNS = Number(process.env.UNDO_RUNS ?? 1);
const SLOW = { timeout: 120_000 * RUNS };

test("undo and redo restore any sequence of changes byte for byte, turn by turn", SLOW, async () => {
  const property = fc.asyncProperty(fc.array(fileStep), turnsOf(fileStep), (start, turns) =>
    holds(start, turns, false),
  );
  await fc.assert(property, { numRuns: 100 * RUNS });
});

test("and git's state with them", SLOW, async () => {
  const turns = turnsOf(fc.oneof(fileStep, gitStep));
  const property = fc.asyncProperty(fc.array(fileStep), turns, (start, turns) => holds(start, turns, true));
  await fc.assert(property, { numRuns: 25 * RUNS, endOnFailure: true });
});
