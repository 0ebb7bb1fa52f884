import { onTestFinished } from "vitest";
import { openRuntime } from "../../src/runtime/runtime.js";
import { scratch } from "./scratch.js";

/**
 * A scratch workspace whose tools are called through the real pipeline.
 * `seen` files have been read already; `config` is the user's TOML; anything else is an option of the runtime.
 */
export async function workspace({
  files = {},
  seen = {},
  config = "",
  env = {},
  before = (_space) => {},
  ...options
} = {}) {
  const space = scratch({ ...files, ...seen }, env);
  if (config) space.configure(config);
  await before(space);
  const runtime = await openRuntime({ cwd: space.cwd, env: space.env, ...options });
  onTestFinished(runtime.close);
  const warnings = runtime.takeWarnings().map(({ text }) => text);
  const events = [];
  const callFully = (name, args = {}, more = {}) =>
    runtime.call(name, args, { emit: (event) => events.push(event), ...more });
  async function call(name, args = {}, more = {}) {
    const { ok, text } = await callFully(name, args, more);
    return { ok, text };
  }
  for (const file_path of Object.keys(seen)) await runtime.call("read_file", { file_path });
  return {
    ...space,
    runtime,
    warnings,
    events,
    call,
    callFully,
    text: async (name, args = {}) => (await call(name, args)).text,
  };
}
