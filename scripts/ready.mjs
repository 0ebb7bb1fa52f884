// Installs and builds whatever is out of date, so that `npm start` and `npm test` work on a fresh clone.
// Everything goes to stderr: stdout belongs to the agent's answer.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(program, ...args) {
  const { status } = spawnSync(program, args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // The explicit scope undoes what `npm install --global` passes down when it prepares a git dependency.
  run("npm", "ci", "--global=false", "--prefix", ".", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
}

const sources = readdirSync("src", { recursive: true }).map((name) => `src/${name}`);
const built = modified("dist/handloom.cjs");
if (
  [...sources, "package.json", "package-lock.json", "scripts/bundle.mjs", "scripts/commonjs.mjs"].some(
    (path) => modified(path) > built,
  )
) {
  run(process.execPath, "scripts/bundle.mjs");
}

if (process.argv.includes("--types")) run(process.execPath, "scripts/types.mjs");
