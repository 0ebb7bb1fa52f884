import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recorder } from "../../../test/support/hub.js";
import { scratch } from "../../../test/support/scratch.js";
import { installLlama } from "./engine.js";

const INSTALL = "mkdir -p node_modules/node-llama-cpp/dist; echo $* > node_modules/node-llama-cpp/dist/index.js";

/** The registry is out of a test's reach, so a script stands in for npm. */
async function setUp(script) {
  const box = scratch({ "../bin/npm": `#!/bin/sh\n${script}\n` });
  chmodSync(box.path("../bin/npm"), 0o755);
  box.env.PATH = `${box.path("../bin")}:${box.env.PATH}`;
  const settings = await box.settings();
  return { box, settings, engines: () => readdirSync(join(settings.home, "engines")) };
}

test("two installs at once leave one engine, installed with no scripts, and a third does nothing", async () => {
  const { settings, engines } = await setUp(INSTALL);
  const [main] = await Promise.all([installLlama(settings, recorder()), installLlama(settings, recorder())]);
  expect(readFileSync(main, "utf8")).toContain("--ignore-scripts --omit=optional");
  expect(engines()).toEqual([`node-llama-cpp-3.21.1-${process.platform}-${process.arch}`]);
  const third = recorder();
  expect([await installLlama(settings, third), third.events]).toEqual([main, []]);
});

test("a failed install leaves nothing and gives npm's reason", async () => {
  const { settings, engines } = await setUp(`${INSTALL}; echo 'npm error network' >&2; exit 1`);
  await expect(installLlama(settings, recorder())).rejects.toThrow(
    "npm could not install the local engine (npm error network). Check the network and run again.",
  );
  expect(engines()).toEqual([]);
});

test("a cancelled install leaves nothing", async () => {
  const { box, settings, engines } = await setUp(`${INSTALL}; touch "$HOME/started"; exec sleep 30`);
  const listener = recorder();
  const installing = installLlama(settings, listener);
  await expect.poll(() => existsSync(join(box.home, "started"))).toBe(true);
  listener.cancel();
  await expect(installing).rejects.toThrow(/^cancelled$/);
  expect(engines()).toEqual([]);
});

test("says so when there is no npm", async () => {
  const settings = await scratch({}, { PATH: "" }).settings();
  await expect(installLlama(settings, recorder())).rejects.toThrow("with npm, which is not on PATH");
});
