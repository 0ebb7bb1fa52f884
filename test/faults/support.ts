import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished } from "vitest";

const DRIVER = fileURLToPath(new URL("driver.mjs", import.meta.url));
/** Without these the heap grows and shrinks with what the engine chooses to compile. */
const STEADY_HEAP = [
  "--expose-gc",
  "--no-opt",
  "--no-maglev",
  "--no-sparkplug",
  "--no-flush-bytecode",
  "--no-lazy-feedback-allocation",
];

export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Prints what a test measured, when FIGURES is set. */
export function report(name, figures) {
  if (process.env.FIGURES) process.stdout.write(`${name} ${JSON.stringify(figures)}\n`);
}

/** The first column of a query on one of the databases in Handloom's home. */
export function column(space, file, sql) {
  const db = new DatabaseSync(join(space.home, ".handloom", file));
  try {
    const rows = db.prepare(sql).all();
    return rows.map((row) => Object.values(row)[0]);
  } finally {
    db.close();
  }
}

/** The built library in a process of its own, which takes one request at a time. `prefix` is a command to run it by. */
export function startToolbox({ cwd, env }, prefix = []) {
  const [program, ...args] = [...prefix, process.execPath, ...STEADY_HEAP, DRIVER];
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "inherit", "inherit", "ipc"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  async function request(...message) {
    child.send(message);
    return (await once(child, "message"))[0];
  }
  return {
    child,
    call: (name, args) => request("call", name, args),
    /** Answers yes to every question. */
    agree: (name, args) => request("agree", name, args),
    /** Cancels the call as soon as it prints something. */
    cancel: (name, args) => request("cancel", name, args),
    measure: () => request("measure"),
    close: () => request("close"),
  };
}

/** A many-file patch that replaces one line in each file. */
export function patchOf(files, from, to) {
  const sections = files.map((file) => `*** Update File: ${file}\n@@\n-${from}\n+${to}\n`);
  return `*** Begin Patch\n${sections.join("")}*** End Patch`;
}
