import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { withLocks } from "../../src/host/store/lock.js";
import { scratch } from "../support/scratch.js";
import { workspace } from "../support/toolbox.js";
import { range, startToolbox } from "./support.js";

test("every edit and append that several processes report is in the file", async () => {
  const keys = range(60);
  const space = scratch({ f: keys.map((key) => `k${key}=todo\n`).join(""), log: "" });
  const writers = range(3).map(() => startToolbox(space));
  await writers[0].call("read_file", { file_path: "f" });
  await writers[0].call("write_file", { file_path: "log", content: "start\n", append: true });
  const results = await Promise.all(
    writers.map(async ({ call }, writer) => {
      const own = [];
      for (const key of keys.filter((each) => each % 3 === writer)) {
        own.push(await call("edit_file", { file_path: "f", old_string: `k${key}=todo`, new_string: `k${key}=done` }));
        own.push(await call("write_file", { file_path: "log", content: `${key}\n`, append: true }));
      }
      return own;
    }),
  );
  expect(results.flat().filter(({ ok }) => !ok)).toEqual([]);
  expect(space.read("f")).toBe(keys.map((key) => `k${key}=done\n`).join(""));
  expect(space.read("log").trim().split("\n").sort()).toEqual(["start", ...keys.map(String)].sort());
});

test("a save by another program, after the read and before the replace, stays", async () => {
  const ws = await workspace({ seen: { f: "old\n" } });
  const undo = await ws.runtime.host.undo();
  const { track } = undo;
  undo.track = (...call) => {
    ws.put({ f: "mine\n" });
    return track(...call);
  };
  expect(await ws.text("write_file", { file_path: "f", content: "new\n" })).toMatch(/^f has changed meanwhile/);
  expect(ws.sh("ls -A; cat f")).toBe("f\nmine\n");
});

test("a lock waits for its holder, can be given up on, and is freed by a kill", async () => {
  const space = scratch();
  const lock = (signal) => withLocks({ home: space.home, kind: "file", keys: ["a"], signal }, () => "held");
  await lock(AbortSignal.timeout(5000));
  const script = `const db = new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]);
    db.exec("BEGIN IMMEDIATE"); console.log(); setTimeout(() => db.close(), 60000)`;
  const holder = spawn(process.execPath, ["-e", script, space.sh("ls ~/locks/*").trim()]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  await expect(lock(AbortSignal.timeout(100))).rejects.toThrow("timeout");
  holder.kill("SIGKILL");
  expect(await lock(AbortSignal.timeout(5000))).toBe("held");
});
