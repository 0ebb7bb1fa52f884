// Serves the built library's toolbox to a test, so that the test can watch its process from outside.
import { readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { createToolbox } from "../../dist/index.js";

let answer;
const opening = createToolbox({ onAsk: () => answer });

const requests = {
  async call(toolbox, name, args, options) {
    const { ok, text } = await toolbox.call(name, args, options);
    return { ok, text };
  },
  async agree(toolbox, name, args) {
    answer = true;
    const result = await requests.call(toolbox, name, args);
    answer = undefined;
    return result;
  },
  cancel(toolbox, name, args) {
    const stop = new AbortController();
    const onEvent = ({ type }) => type === "tool_progress" && stop.abort();
    return requests.call(toolbox, name, args, { signal: stop.signal, onEvent });
  },
  async measure() {
    // What one collection finalises is freed by the next.
    for (let pass = 0; pass < 4; pass++) await setTimeout(20, globalThis.gc());
    const { heapUsed, external } = process.memoryUsage();
    return { heap: heapUsed + external, descriptors: readdirSync("/proc/self/fd").length };
  },
  close: (toolbox) => toolbox.close(),
};

process.on("message", async ([kind, ...rest]) => process.send((await requests[kind](await opening, ...rest)) ?? {}));
