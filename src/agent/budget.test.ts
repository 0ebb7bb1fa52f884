import { expect, test } from "vitest";
import { agent, turnOf } from "../../test/support/agent.js";
import { cli } from "../../test/support/cli.js";
import { scratch } from "../../test/support/scratch.js";
import { calling, scriptedModel } from "../../test/support/scripted-model.js";
import { openSession } from "../runtime/session.js";

/** Each scripted request costs a dollar. */
const config = '[models."openai/scripted"]\ninput_price = 100000\noutput_price = 0';
const busy = (_, index) => calling("calculator", { expression: `${index}+1` });

test("a turn stops once it has spent its budget, and the next has a new one", async () => {
  const { run, model } = await agent(busy, { config, maxCost: 2.5 });
  expect((await run()).end).toMatchObject({
    stop_reason: "budget",
    usage: { cost_usd: 3 },
    error: expect.stringMatching(/budget of \$2\.50\..*--max-cost/),
  });
  await run();
  expect(model.requests).toHaveLength(6);
});

test("a subagent spends from the same budget as it goes", async () => {
  const script = (request, index) => (index === 0 ? calling("delegate", { task: "Work" }) : busy(request, index));
  const { run, model } = await agent(script, { config, maxCost: 3 });
  expect([(await run()).end, model.requests.length]).toMatchObject([
    { stop_reason: "budget", usage: { cost_usd: 3 } },
    3,
  ]);
});

test("a session's cost, with its subagents', is there after a resume", async () => {
  const { run, runtime } = await agent([calling("delegate", { task: "Work" })], { config });
  await run();
  const resumed = await openSession(runtime, { continue: true });
  await turnOf(resumed);
  expect(resumed.usage).toEqual({ input_tokens: 40, output_tokens: 4, cached_tokens: 0, cost_usd: 4 });
});

test("a cost that is known only in part is not given", async () => {
  const files = { ".handloom/agents/a.md": "---\ndescription: A.\nmodel: unpriced\n---\nWork." };
  const { run } = await agent([calling("delegate", { agent: "a", task: "Work" })], { config, files });
  expect((await run()).end.usage).toEqual({ input_tokens: 30, output_tokens: 3, cached_tokens: 0 });
});

test("--max-cost refuses to start when the price is not known", async () => {
  const model = await scriptedModel();
  const { code, stderr } = await cli(scratch(), ["-p", "Go.", ...model.flags, "--max-cost", "1"]);
  expect([code, stderr, model.requests]).toEqual([2, expect.stringContaining('[models."openai/scripted"]'), []]);
});

test("a project cannot lift the limit or change a price until it is trusted", async () => {
  const own = '[agent]\nmax_cost = 100\n[models."openai/scripted"]\ninput_price = 0';
  const { run } = await agent(busy, {
    config: `[agent]\nmax_cost = 2\n${config}`,
    files: { ".handloom/config.toml": own },
  });
  expect((await run()).end).toMatchObject({ stop_reason: "budget", usage: { cost_usd: 2 } });
});
