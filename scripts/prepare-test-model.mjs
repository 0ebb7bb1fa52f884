// Fetches the engine and the smallest real model for test/real-models, whose tests may reach only loopback.
// It runs one turn of the built command, which keeps both in the home folder that it is given.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const cache = inProject("node_modules/.cache/handloom-test-model");
const run = (args, options) => execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2], ...options });

run([inProject("scripts/ready.mjs")]);
mkdirSync(`${cache}/work`, { recursive: true });
const flags = ["--backend", "local", "--model", "SmolLM2-135M-Instruct", "--permission", "read-only"];
run([inProject("dist/handloom.js"), ...flags, "-p", "Hello!"], {
  cwd: `${cache}/work`,
  env: { ...process.env, HANDLOOM_HOME: `${cache}/home` },
});
