import type { FeatureMaker } from "../types.js";

/** The workflows, agencies and components under the path that the user named. Without one, none of their code loads. */
export const workflows: FeatureMaker = async (runtime) => {
  const { workflows: path } = runtime.options;
  if (path === undefined) return {};
  const [{ loadCatalog }, { formatFault }, { catalogTools }, { createWorkflowServices }] = await Promise.all([
    import("../../workflow/format/catalog.js"),
    import("../../workflow/format/field.js"),
    import("../../workflow/tools/catalog.js"),
    import("../workflow-services.js"),
  ]);
  const { settings } = runtime.host;
  const catalog = await loadCatalog(path, settings);
  const taken = runtime.features.flatMap(({ tools = [] }) => tools.map(({ name }) => name));
  const { tools, warnings } = catalogTools(catalog, createWorkflowServices(runtime), taken);

  // The faces put "warning" before each of these.
  const faults = catalog.faults.map((fault) => formatFault(fault).replace(": warning: ", ": "));
  settings.warnings.push(...faults, ...warnings);
  if (tools.length === 0)
    settings.warnings.push(
      `${path} gives no tools. Name a folder with a workflow.yaml, agency.yaml or component.yaml.`,
    );
  return { tools };
};
