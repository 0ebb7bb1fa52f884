import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { callAfresh, endlessAgent, integrityOf, KILLS, MOMENTS, SLOW } from "./killing.js";
import { patchOf, report } from "./support.js";

const FILES = ["a.txt", "b.txt", "c.txt"];
const textOf = (version) => `version ${version}\n${"A line of text that never changes.\n".repeat(500)}`;
const ORIGINALS = Object.fromEntries(FILES.map((file) => [file, textOf(0)]));

const EDITS = {
  write_file: [["a.txt"], (n) => ["write_file", { file_path: "a.txt", content: textOf(n) }]],
  edit_file: [
    ["a.txt"],
    (n) => ["edit_file", { file_path: "a.txt", old_string: `version ${n - 1}`, new_string: `version ${n}` }],
  ],
  patches: [FILES, (n) => ["apply_patch", { patch: patchOf(FILES, `version ${n - 1}`, `version ${n}`) }]],
};

test.for(Object.keys(EDITS))("kills during %s leave whole files, which undo takes back", SLOW, async (kind) => {
  const [changed, callFor] = EDITS[kind];
  const space = scratch(ORIGINALS);
  const opening = changed.map((file_path) => ["read_file", { file_path, limit: 1 }]);
  const agent = await endlessAgent(space, { opening, batch: 12, callFor });
  const folder = () => Object.fromEntries(readdirSync(space.cwd).map((file) => [file, space.read(file)]));
  const landed = { inCall: 0, onDraft: 0, onWritten: 0, midPatch: 0 };

  for (const [index, moment] of MOMENTS.entries()) {
    // The files change in a small part of an edit's time, so every other kill comes after so many changes to them.
    const { results, isInCall } = await agent.kill({ ...moment, changes: index % 2 && 1 + (moment.percent % 12) });
    const versions = changed.map((file) => Number(/\d+/.exec(space.read(file))));
    expect(changed.map((file) => space.read(file))).toEqual(versions.map(textOf));
    expect(Math.min(...versions)).toBeGreaterThanOrEqual(results.length);
    landed.inCall += isInCall;
    landed.onDraft += readdirSync(space.cwd).length > FILES.length;
    landed.onWritten += versions[0] > results.length;
    landed.midPatch += new Set(versions).size > 1;

    if (index === KILLS - 1) await cli(space, ["undo"]);
    else await callAfresh(space, "snapshots", { action: "undo" });
    expect(folder()).toEqual(ORIGINALS);
  }

  report(kind, landed);
  expect(landed.onDraft + landed.onWritten).toBeGreaterThan(0);
  expect(await agent.rest("--continue")).toEqual({ code: 0, stdout: "done\n", stderr: "" });
  expect([...integrityOf(space, "handloom.db"), ...integrityOf(space, "undo/archive.db")]).toEqual(["ok", "ok"]);
});
