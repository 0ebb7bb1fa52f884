import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const BIN = fileURLToPath(new URL("../../dist/handloom.cjs", import.meta.url));

/** Starts the built command in a scratch space. `output` grows as it prints; `done` gives it with the exit code. */
export function launch(space, args, { env = {}, stdin = "ignore" } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd: space.cwd,
    env: { ...space.env, ...env },
    stdio: [stdin, "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin?.on("error", () => {});
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, output, done: once(child, "close").then(([code]) => ({ code, ...output })) };
}

export function cli(space, args, { input, ...options } = {}) {
  const { child, done } = launch(space, args, { ...options, stdin: input === undefined ? "ignore" : "pipe" });
  child.stdin?.end(input);
  return done;
}

/** All that a run which went well writes to stderr. */
export const RUN_LINE = /^handloom: \S+ run=\S+ workflow=\S+ status=done ms=\d+\n$/;
