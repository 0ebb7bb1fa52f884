import { type Flags, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { print, showNotice } from "../output.js";

export function run(tool: string, json: string | undefined, flags: Flags & { workflows?: string }): Promise<number> {
  return withRuntime(toOptions(flags, flags.workflows), async (runtime) => {
    const { ok, text } = await runtime.call(tool, json, { signal: stopSignal(), emit: showNotice });
    print(text);
    return ok ? 0 : 1;
  });
}
