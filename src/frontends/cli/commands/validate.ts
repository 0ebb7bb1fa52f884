import { plural } from "../../../core/index.js";
import { loadWorkflows } from "../../../features/workflows/index.js";
import { formatFault } from "../../../workflow/format/field.js";
import { type Flags, toOptions } from "../flags.js";
import { withRuntime } from "../lifetime.js";
import { print } from "../output.js";

export function run(path: string, flags: Flags): Promise<number> {
  return withRuntime(toOptions(flags), async (runtime) => {
    const { host } = runtime;
    const { workflows, agencies, components, faults } = await loadWorkflows(path, runtime);
    if (workflows.length + agencies.length + components.length + faults.length === 0) {
      print(`There is nothing to check in ${path}. Name a folder with a workflow.yaml, agency.yaml or component.yaml.`);
      return 1;
    }
    for (const fault of faults)
      print(host.secrets.redact(formatFault({ ...fault, file: host.paths.show(fault.file) })));

    const errors = faults.filter(({ severity }) => severity !== "warning").length;
    const loaded = [
      plural(workflows.length, "workflow"),
      plural(agencies.length, "agency", "agencies"),
      plural(components.length, "component"),
    ];
    print(`${plural(errors, "error")}, ${plural(faults.length - errors, "warning")}. Loaded ${loaded.join(", ")}.`);
    return errors > 0 ? 1 : 0;
  });
}
