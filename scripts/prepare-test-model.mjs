// Fetches the engines and the smallest real models for test/real-models, whose tests may reach only loopback.
// It uses each once through the built command, which keeps them in the home folder that it is given.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const cache = inProject("node_modules/.cache/handloom-test-model");
const run = (args, options) => execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2], ...options });

run([inProject("scripts/ready.mjs")]);
mkdirSync(`${cache}/work`, { recursive: true });
const flags = ["--backend", "local", "--model", "SmolLM2-135M-Instruct", "--permission", "read-only"];
const options = { cwd: `${cache}/work`, env: { ...process.env, HANDLOOM_HOME: `${cache}/home` } };
run([inProject("dist/handloom.cjs"), ...flags, "-p", "Hello!"], options);
run([inProject("dist/handloom.cjs"), "call", "embedding_vectorize", '{"texts": ["Hello!"], "drop": true}'], options);
