// Installs the package outside the checkout, from its tarball and from a git URL of the last commit, and runs a turn
// with each. Arguments are more Node executables to run it with.
import { match, ok } from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const MAX_INSTALLED_MB = 70;

const project = fileURLToPath(new URL("..", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "handloom-install-"));

async function run(program, args, options) {
  const running = promisify(execFile)(program, args, options);
  running.child.stdin.end();
  return (await running).stdout;
}

// One call for each thing that a package can lose: a native module, a program, a lazy chunk, a worker with its wasm.
const CALLS = [
  ["bash_exec", { command: "echo wo''ven > made.txt" }],
  ["search_local", { query: "woven" }],
  ["run_javascript", { code: "return 6 * 7" }],
  ["bash_exec", { command: "stty size", tty: true }],
];

/** A model that makes those calls, and then answers with their results. */
const model = createServer(async (request, response) => {
  const results = (await json(request)).messages.filter(({ role }) => role === "tool");
  const tool_calls = CALLS.map(([name, args], index) => ({ id: `c${index}`, function: { name, arguments: args } }));
  const message = results.length > 0 ? { content: results.map(({ content }) => content).join("\n") } : { tool_calls };
  response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
});

async function runTurn(label, node, bin) {
  const cwd = mkdtempSync(join(root, "work-"));
  const flags = ["-p", "Go.", "--base-url", `http://127.0.0.1:${model.address().port}`];
  const answer = await run(node, [bin, ...flags], { cwd, env: { PATH: process.env.PATH, HOME: join(root, "home") } });
  match(answer, /made\.txt:1:woven\n42\n40 120/);
  console.log(`${label}: a turn ran on Node ${(await run(node, ["--version"])).trim()}`);
}

/** A program that uses the library, checked against the package's types and then run. */
async function useLibrary(cwd) {
  const source = `import { createToolbox, defineTool } from "handloom";
    const double = defineTool({
      name: "double", description: "", clearance: "none", run: ({ n }) => (n * 2).toFixed(),
      parameters: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
    });
    const toolbox = await createToolbox({ tools: [double] });
    console.log((await toolbox.call("double", { n: 21 })).text);
    await toolbox.close();`;
  for (const name of ["use.mts", "use.mjs"]) writeFileSync(join(cwd, name), source);
  const types = ["--typeRoots", join(project, "node_modules/@types"), "--types", "node"];
  await run(
    join(project, "node_modules/.bin/tsc"),
    ["--noEmit", "--strict", "--module", "nodenext", ...types, "use.mts"],
    { cwd },
  );
  match(await run(process.execPath, ["use.mjs"], { cwd, env: { HOME: join(root, "home") } }), /^42\n$/);
  console.log("library: its types check and a call ran");
}

try {
  await once(model.listen(0, "127.0.0.1"), "listening");
  const packed = await run("npm", ["pack", "--silent", "--pack-destination", root], { cwd: project });
  const tarball = join(root, packed.trim().split("\n").at(-1));

  await run("npm", ["install", "--global", "--prefix", join(root, "global"), tarball]);
  const megabytes = (Number.parseInt(await run("du", ["-sk", join(root, "global")]), 10) * 1024) / 1e6;
  console.log(`tarball: ${megabytes.toFixed(1)} MB on disk once installed`);
  ok(megabytes <= MAX_INSTALLED_MB, `The installed package is over ${MAX_INSTALLED_MB} MB.`);
  for (const node of [process.execPath, ...process.argv.slice(2)])
    await runTurn("tarball", node, join(root, "global/bin/handloom"));

  const cwd = join(root, "dependent");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}");
  await run("npm", ["install", `git+file://${project}`], { cwd });
  await runTurn("git", process.execPath, join(cwd, "node_modules/.bin/handloom"));
  await useLibrary(cwd);
} finally {
  model.close();
  rmSync(root, { recursive: true, force: true });
}
