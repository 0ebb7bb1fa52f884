import { dirname, resolve } from "node:path";
import { HandloomError, UsageError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { isFolder } from "../../workflow/format/disk.js";
import { type Catalog, formatFault } from "../../workflow/index.js";
import type { FeatureContext } from "../feature.js";
import type { CatalogTool } from "./task.js";
import { catalogTools, kindOf, nameChooser } from "./tools.js";

export type Runnable = CatalogTool["definition"];

/** The one thing to run in what was loaded from a path, or with no path from a snapshot. */
export function chooseRunnable(catalog: Catalog, path: string, { settings, paths }: Host): Runnable {
  const wholes = [...catalog.agencies, ...catalog.workflows];
  const candidates: Runnable[] = wholes.length > 0 ? wholes : catalog.components.map(({ component }) => component);
  const [first, second] = candidates;
  if (second) {
    const files = candidates.map(({ file }) => paths.show(file)).join(", ");
    throw new UsageError(`${path} holds more than one thing to run. Name one of ${files}.`);
  }
  const root = resolve(settings.cwd, path);
  // What loaded from deeper down must not stand in for a workflow that is broken.
  const isNamed = first && (isFolder(root) ? dirname(first.file) === root : wholes.length > 0);
  if (!isNamed && catalog.faults.some(({ severity }) => severity === "fatal"))
    throw new HandloomError(`${path} cannot run. Correct the errors above.`);
  if (first) return first;
  throw new UsageError(`There is nothing to run in ${path}. Name a folder with a workflow.yaml or an agency.yaml.`);
}

/** The tool of the one thing to run at a path. With no path, the catalog came from a snapshot. */
export function chooseTool(catalog: Catalog, path: string | undefined, context: FeatureContext): CatalogTool {
  const runnable = path === undefined ? undefined : chooseRunnable(catalog, path, context.host);
  if (runnable && "settings" in runnable && runnable.plan.length === 0)
    throw new UsageError(`${runnable.name} only serves web routes. Run it without --input.`);
  const tools = catalogTools(catalog, context);
  const tool = tools.find(({ definition }) => definition.file === (runnable?.file ?? catalog.chosen));
  const chooseName = nameChooser({ ...context, warn() {} });
  if (tool) return Object.assign(tool, { name: chooseName(tool.name, kindOf(tool.definition), tool.holder) });
  throw new HandloomError(`The run's definition does not load here. ${catalog.faults.map(formatFault).join("\n")}`);
}
