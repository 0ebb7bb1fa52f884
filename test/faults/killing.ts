import { watch } from "node:fs";
import { createInterface } from "node:readline";
import fc from "fast-check";
import { expect } from "vitest";
import { createToolbox } from "../../dist/index.js";
import { cli, launch } from "../support/cli.js";
import { scriptedModel } from "../support/scripted-model.js";
import { column, range } from "./support.js";

export const KILLS = 40;
export const SLOW = { timeout: 300_000 };
/** A kill comes after so many calls, and a share of the last one's duration, so it spreads alike on any machine. */
export const MOMENTS = fc.sample(fc.noBias(fc.record({ calls: fc.nat(3), percent: fc.nat(100) })), KILLS);

/**
 * An agent whose model calls `opening` and then `callFor(1)`, `callFor(2)` and so on without end, `batch` in a round.
 * `kill` runs it until a moment, and gives the results that it had reported and whether it was inside a call.
 * A moment with `changes` waits for so many changes in the working folder instead of a delay.
 */
export async function endlessAgent(space, { opening = [], batch, callFor }) {
  let made = 0;
  const model = await scriptedModel(({ messages }) => {
    const prompt = messages.findLast(({ content }) => content === "work" || content === "rest");
    if (prompt.content === "rest") return "done";
    const calls = range(batch).map(() => callFor(++made));
    return { calls: made === batch ? [...opening, ...calls] : calls };
  });
  const rest = (...flags) => cli(space, ["-p", "rest", ...flags, ...model.flags]);
  // Only a process that ends by itself saves its bytecode.
  await rest();

  async function kill({ calls, percent, changes }, ...flags) {
    made = 0;
    const { child, done } = launch(space, ["-p", "work", "--output", "jsonl", ...flags, ...model.flags]);
    let ended = -opening.length;
    createInterface(child.stdout).on("line", (line) => {
      if (!line.startsWith('{"type":"tool_end"') || ended++ !== calls) return;
      if (!changes) setTimeout(() => child.kill("SIGKILL"), (Number(/"duration":(\d+)/.exec(line)[1]) * percent) / 100);
    });
    let seen = 0;
    const watcher = watch(space.cwd, () => ended > calls && ++seen === changes && child.kill("SIGKILL"));
    const { code, stdout, stderr } = await done;
    watcher.close();
    expect({ code, stderr }).toEqual({ code: null, stderr: "" });
    const events = stdout.split("\n").slice(0, -1).map(JSON.parse);
    const results = events.filter(({ type }) => type === "tool_end").slice(opening.length);
    expect(results.filter(({ ok }) => !ok)).toEqual([]);
    return { results, isInCall: events.at(-1).type === "tool_start" };
  }
  return { kill, rest, model };
}

/** Opens the home anew, as the next start would. */
export async function callAfresh({ cwd, env }, name, args) {
  const toolbox = await createToolbox({ cwd, env });
  return toolbox.call(name, args).finally(toolbox.close);
}

export const integrityOf = (space, file) => column(space, file, "PRAGMA integrity_check");
