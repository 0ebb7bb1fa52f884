import { callOnce, chooseRunnable } from "../../../assemble/workflow-mode.js";
import { UsageError } from "../../../core/errors.js";
import type { Arguments } from "../../../core/message.js";
import { isRecord, tryJson } from "../../../core/schema.js";
import { loadCatalog } from "../../../workflow/format/catalog.js";
import { formatFault } from "../../../workflow/format/field.js";
import { type Flags, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { complain, print, showNotice } from "../output.js";

export function run(path: string, flags: Flags & { input?: string }): Promise<number> {
  const args = parseInput(flags.input ?? "{}");
  return withRuntime(toOptions(flags), async (runtime) => {
    const { host } = runtime;
    const catalog = await loadCatalog(path, host.settings);
    for (const fault of catalog.faults.filter(({ severity }) => severity !== "warning"))
      complain(host.secrets.redact(formatFault({ ...fault, file: host.paths.show(fault.file) })));
    const runnable = chooseRunnable(catalog, path, host);

    const { ok, text } = await callOnce(runtime, catalog, runnable, { args, signal: stopSignal(), emit: showNotice });
    (ok ? print : complain)(text);
    return ok ? 0 : 1;
  });
}

function parseInput(text: string): Arguments {
  const args = tryJson(text.trim());
  if (isRecord(args)) return args;
  throw new UsageError(`--input is not a JSON object. Write one such as --input '{"input": "hello"}'.`);
}
