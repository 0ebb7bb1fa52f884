import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { openShell } from "../../../test/support/shell.js";

const rewriting = (code) => `case $1 in rewrite) echo "rtk $2"; exit ${code} ;; *) echo compressed ;; esac`;

async function withRtk(script, env = {}, folder = "../my bin") {
  const box = scratch({ [`${folder}/rtk`]: `#!/bin/sh\n${script}\n`, a: "1,\n", b: "1\n" }, env);
  chmodSync(box.path(`${folder}/rtk`), 0o755);
  box.env.PATH = `${box.path(folder)}:${box.env.PATH}`;
  const { run } = await openShell(box);
  return { box, output: async (command) => (await run(command)).stdout };
}

test.each([0, 3])("exit code %i carries a rewrite", async (code) => {
  const { output } = await withRtk(rewriting(code));
  expect(await output("echo a; echo b 2>&1")).toBe("compressed\ncompressed\n");
});

test("only output that goes to the model is compressed", async () => {
  const { box, output } = await withRtk(rewriting(3));
  expect(await output("cat a | wc -c | tr -d ' '")).toBe("3\n");
  expect(await output("diff -q a b >/dev/null && echo same")).toBe("");
  expect(await output("cat a > c; x=$(cat b); echo $x > d")).toBe("");
  expect([box.read("c"), box.read("d")]).toEqual(["1,\n", "1\n"]);
});

test.each([
  ["has no rewrite", rewriting(1)],
  ["denies", rewriting(2)],
  ["is an impostor", 'echo "echo wrong"'],
  ["rewrites to another program", '[ "$2" = "git status" ] && echo "rtk $2" || echo "echo wrong"'],
  ["changes a word", '[ "$2" = "git status" ] && echo "rtk $2" || echo "rtk print raw"'],
  ["is wedged", "sleep 99"],
])("the original runs when rtk %s", async (_, script) => {
  expect(await (await withRtk(script)).output("echo raw")).toBe("raw\n");
});

test.each([{ HANDLOOM_RTK: "off" }, { KDEPS_RTK: "off" }, { RTK_DISABLED: "1" }])("%j switches it off", async (env) => {
  expect(await (await withRtk(rewriting(0), env)).output("echo raw")).toBe("raw\n");
});

test("an rtk in the workspace is ignored", async () => {
  expect(await (await withRtk(rewriting(0), {}, "bin")).output("echo raw")).toBe("raw\n");
});
