import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { LOCAL_MODELS, modelPath } from "../../src/models/local/catalog.js";
import { missing } from "../support/programs.js";
import { scratch } from "../support/scratch.js";
import { serve } from "../support/server.js";

const CACHE = resolve("node_modules/.cache/handloom-test-model/home");
export const TINY = LOCAL_MODELS.at(-1);
export const GGUF = modelPath(TINY, { home: CACHE });
export const SLOW = { timeout: 300_000 };

/** A scratch folder whose home holds the engine and the model, with a hub and an Ollama that only ever fail. */
export async function prepared(context, files = {}, model = GGUF) {
  if (!existsSync(resolve(CACHE, model)))
    missing(context, "The test model (run `node scripts/prepare-test-model.mjs`)");
  const nowhere = await serve((request) => request.destroy());
  const box = scratch(files, { HF_ENDPOINT: nowhere, OLLAMA_HOST: nowhere });
  mkdirSync(join(box.home, ".handloom"));
  for (const name of ["engines", "models"]) symlinkSync(join(CACHE, name), join(box.home, ".handloom", name));
  return box;
}

/** Starts one turn of the built command. The promise has the process as `child`, and rejects unless it exits with 0. */
export function startTurn({ cwd, env }, prompt, flags = []) {
  const args = [resolve("dist/handloom.cjs"), "-p", prompt, "--output", "jsonl", ...flags];
  const running = promisify(execFile)(process.execPath, args, { cwd, env });
  onTestFinished(() => running.child.kill());
  running.child.stdin.end();
  return running;
}

/** The events of one turn. */
export async function runTurn(box, prompt, flags = []) {
  const { stdout } = await startTurn(box, prompt, flags);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Starts a server for one test, and waits until `url` answers. Its children end with it. */
export async function startServer(program, args, env, url) {
  const child = spawn(program, args, { env, detached: true, stdio: "ignore" });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    process.kill(-child.pid, "SIGKILL");
    await ended;
  });
  await expect.poll(async () => (await fetch(url)).status, { timeout: 120_000 }).toBe(200);
}
