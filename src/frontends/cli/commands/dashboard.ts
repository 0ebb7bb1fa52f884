import { once } from "node:events";
import { serveDashboard } from "../../dashboard/server.js";
import { type Flags, parsePort, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { print, showNotice } from "../output.js";

export function run(path: string | undefined, flags: Flags & { port?: string }): Promise<number> {
  const port = parsePort(flags.port ?? "0");
  return withRuntime(toOptions(flags, path), async (runtime) => {
    const stop = stopSignal();
    const dashboard = await serveDashboard(runtime, port, showNotice);
    print(`The dashboard is at ${dashboard.link}`);
    if (!stop.aborted) await once(stop, "abort");
    await dashboard.close();
    return 0;
  });
}
