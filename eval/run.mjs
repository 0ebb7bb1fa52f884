// Gives a model small tasks through the built library, on default settings, and judges each by its files or its answer.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { faultOf } from "./judge.mjs";
import { TASKS } from "./tasks.mjs";

const USAGE =
  "npm run eval -- [--model NAME] [--backend NAME] [--base-url URL] [--thinking LEVEL] [--half tuning|held-out] [--verbose] [TASK or KIND]...";
const MAX_ROUNDS = 12;

function readFlags() {
  const text = { type: "string" };
  const options = {
    model: text,
    backend: text,
    "base-url": text,
    thinking: text,
    half: text,
    verbose: { type: "boolean" },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const isNamed = ({ id }) => positionals.length === 0 || positionals.some((name) => `${id}-`.startsWith(`${name}-`));
    const tasks = TASKS.filter((task) => isNamed(task) && (!values.half || task.half === values.half));
    if (tasks.length === 0) throw new Error("No task matches.");
    return { ...values, tasks };
  } catch (error) {
    console.error(`${error.message}\nUsage: ${USAGE}`);
    process.exit(2);
  }
}

/** A home with the user's settings and downloads, and none of their sessions, memory or extensions. */
function makeHome(root) {
  const [own, home] = [process.env.HANDLOOM_HOME || join(homedir(), ".handloom"), join(root, "home")];
  mkdirSync(home);
  for (const name of ["models", "engines"]) mkdirSync(join(own, name), { recursive: true });
  for (const name of ["models", "engines", "config.toml"]) {
    if (existsSync(join(own, name))) symlinkSync(realpathSync(join(own, name)), join(home, name));
  }
  return home;
}

/** Every task has the same folder, and so the same system prompt, which a model then reads only once. */
function layOut(cwd, files) {
  for (const name of readdirSync(cwd)) rmSync(join(cwd, name), { recursive: true, force: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
}

/** One turn. A round is a reply of the model. */
async function attempt(agent, prompt, verbose) {
  const began = performance.now();
  const outcome = {};
  for await (const event of agent.run(prompt)) {
    if (event.type === "turn_start") outcome.model = event.model;
    if (event.type === "turn_end") Object.assign(outcome, event);
    if (event.type === "notice" && !event.progress) console.error(`  ${event.text}`);
    if (verbose && event.type === "tool_start") console.error(`  > ${event.name} ${JSON.stringify(event.arguments)}`);
    if (verbose && event.type === "tool_end") console.error(`  < ${JSON.stringify(event.text.slice(0, 200))}`);
  }
  if (verbose) console.error(`  = ${JSON.stringify(outcome.error ?? outcome.answer)}`);
  const rounds = agent.messages().filter(({ role }) => role === "assistant").length;
  return { ...outcome, rounds, seconds: (performance.now() - began) / 1000 };
}

function summaryOf(name, results) {
  const solved = results.filter(({ fault }) => !fault).length;
  const mean = (pick) => results.reduce((sum, each) => sum + pick(each), 0) / results.length;
  const cost = mean(({ usage }) => usage.cost_usd);
  const each = [
    `${mean(({ rounds }) => rounds).toFixed(1)} rounds`,
    `${Math.round(mean(({ usage }) => usage.input_tokens))} tokens in (${Math.round(mean(({ usage }) => usage.cached_tokens))} cached)`,
    `${Math.round(mean(({ usage }) => usage.output_tokens))} out`,
    Number.isNaN(cost) ? "cost unknown" : `$${cost.toFixed(4)}`,
    `${mean(({ seconds }) => seconds).toFixed(1)} s`,
  ];
  return `${name}: ${solved} of ${results.length} solved (${Math.round((100 * solved) / results.length)}%). A task: ${each.join(", ")}.`;
}

const { tasks, verbose, model, backend, thinking, "base-url": baseUrl } = readFlags();
const { createAgent, createToolbox } = await import(new URL("../dist/index.js", import.meta.url));
// Not in the temp folder, all of which the sandbox leaves writable.
const root = realpathSync(mkdtempSync("/var/tmp/handloom-eval-"));
const cwd = join(root, "work");
mkdirSync(cwd);
const options = { cwd, env: { ...process.env, HANDLOOM_HOME: makeHome(root) } };
const results = [];
let before;
try {
  for (const task of tasks) {
    layOut(cwd, task.files);
    const toolbox = await createToolbox(options);
    const agent = await createAgent({ toolbox, model, backend, baseUrl, thinking, maxRounds: MAX_ROUNDS });
    const outcome = await attempt(agent, task.prompt, verbose).finally(async () => {
      // Only now, so that a model in this process stays loaded from one task to the next.
      await before?.close();
      before = toolbox;
    });
    // The check runs what the model wrote, so it runs in the sandbox too.
    const passes = async (command) => (await toolbox.call("bash_exec", { command, timeout_ms: 20_000 })).ok;
    const fault = await faultOf(task, { cwd, ...outcome }, passes);
    results.push({ ...outcome, half: task.half, fault });
    console.log(`${task.id.padEnd(10)} ${task.half.padEnd(9)} ${fault ? `failed: ${fault}` : "solved"}`);
  }
  console.log(`\n${results[0].model}`);
  for (const half of new Set(results.map((each) => each.half))) {
    console.log(
      summaryOf(
        half,
        results.filter((each) => each.half === half),
      ),
    );
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await before?.close();
  rmSync(root, { recursive: true, force: true });
}
