import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { faultOf } from "../eval/judge.mjs";
import { TASKS } from "../eval/tasks.mjs";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";

test("no task is solved by repeating its prompt and changing nothing", async () => {
  const solved = [];
  for (const task of TASKS) {
    const { cwd, env } = scratch(task.files);
    const passes = (command) => spawnSync("bash", ["-c", command], { cwd, env }).status === 0;
    if (!(await faultOf(task, { cwd, answer: task.prompt, stop_reason: "done" }, passes))) solved.push(task.id);
  }
  expect([TASKS.length >= 40, solved]).toEqual([true, []]);
});

test("the eval runs any model, and gives the share solved, the rounds, the tokens and the cost", async () => {
  const write = calling("write_file", { file_path: "answer.js", content: "console.log(42)" });
  const model = await scriptedModel(["It is 80.", write, "Done.", "Done."]);
  const { env, configure } = scratch();
  configure('[models."openai/scripted"]\ninput_price = 1000\noutput_price = 0');
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["eval/run.mjs", ...model.flags, "answer-2", "create-6"],
    { env },
  );
  expect(stdout).toMatch(/^answer-2 .* failed: wrong answer\ncreate-6 .* solved\n/);
  expect(stdout).toContain(
    "held-out: 1 of 2 solved (50%). A task: 2.0 rounds, 20 tokens in (0 cached), 2 out, $0.0200,",
  );
});
