import { listingOf, summarise } from "../../../core/index.js";
import { type Flags, toOptions } from "../flags.js";
import { withRuntime } from "../lifetime.js";
import { print, showNotice } from "../output.js";

export function run(path: string | undefined, flags: Flags & { json?: boolean }): Promise<number> {
  return withRuntime(toOptions(flags, path), async (runtime) => {
    await runtime.start(showNotice);
    const tools = runtime.registry.list().map(listingOf);
    const width = Math.max(...tools.map(({ name }) => name.length));
    const rows = tools.map(
      ({ name, clearance, description }) =>
        `${name.padEnd(width)}  ${clearance.padEnd(5)}  ${summarise(description, 88)}`,
    );
    print(flags.json ? JSON.stringify(tools, null, 2) : rows.join("\n"));
    return 0;
  });
}
