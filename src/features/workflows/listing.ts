// The tools under a path. A long list is kept between starts, and each workflow is then compiled when it is first called.

import { join, resolve } from "node:path";
import { VERSION } from "../../core/build.js";
import { attempt, lazy, type ToolSpec } from "../../core/index.js";
import { writeAtomically } from "../../host/files/atomic.js";
import { readWhole } from "../../host/files/regular.js";
import type { Host } from "../../host/host.js";
import { loadCatalog } from "../../workflow/format/catalog.js";
import { readConfig } from "../../workflow/format/config.js";
import { type Disk, realDisk, sharedComponents } from "../../workflow/format/disk.js";
import { type DiskTrace, digestOf, isUnchanged, traceDisk } from "../../workflow/format/disk-trace.js";
import { type Fault, formatFault, type Snapshot } from "../../workflow/index.js";
import type { FeatureContext } from "../feature.js";
import { chooseTool } from "./choose.js";
import { callRecorded } from "./recorded.js";
import type { CatalogTool, ListedTool } from "./task.js";
import { catalogTools, kindOf, loadWorkflows, nameChooser, TOOL_TRAITS } from "./tools.js";

/** Fewer load as fast as their list does. */
const FEWEST_TO_KEEP = 10;

interface ToolEntry {
  spec: ToolSpec;
  kind: string;
  workflow: string;
  /** The manifest to load, and the one in it to run. */
  file: string;
  chosen: string;
  hosts: string[];
}

interface ToolList {
  entries: ToolEntry[];
  faults: Fault[];
}

const knownFaults = new WeakMap<Host, Fault[]>();

/** What is wrong under the paths whose workflows are a runtime's tools. */
export function faultsOf(host: Host): Fault[] {
  return knownFaults.get(host) ?? [];
}

export async function loadTools(path: string, context: FeatureContext): Promise<ListedTool[]> {
  const { host, warn } = context;
  const disk = realDisk(host.settings);
  const { entries, faults, compiled } = await listUnder(path, disk, context);
  knownFaults.set(host, [...faultsOf(host), ...faults]);
  // The frontends put "warning" before each of these.
  for (const fault of faults) warn(formatFault(fault).replace(": warning: ", ": "));
  if (entries.length === 0)
    warn(`${path} gives no tools. Name a folder with a workflow.yaml, agency.yaml or component.yaml.`);

  const chooseName = nameChooser(context);
  return entries.map(({ spec, kind, workflow, file, chosen, hosts }, index): ListedTool => {
    const name = chooseName(spec.name, kind, chosen);
    // From the texts as they were at the start, since a model may have edited the files by now.
    const snapshot = (): Snapshot => disk.snapshot(file, chosen);
    const compile = lazy(async () => {
      const tool = compiled?.[index] ?? chooseTool(await loadWorkflows(snapshot(), context), undefined, context);
      return Object.assign(tool, { name });
    });
    const run: ListedTool["run"] = async (args, call) => callRecorded(await compile(), args, call, context);
    return { ...spec, ...TOOL_TRAITS, name, workflow, hosts: () => hosts, snapshot, compile, run };
  });
}

async function listUnder(
  path: string,
  disk: Disk,
  context: FeatureContext,
): Promise<ToolList & { compiled?: CatalogTool[] }> {
  const { settings } = context.host;
  const kinds = await context.kinds();
  const file = join(settings.home, "cache", "workflows", `${digestOf(resolve(settings.cwd, path))}.json`);
  // What else a load depends on. A bundle's file is named after its content.
  const keyNow = (): string => {
    const faults: Fault[] = [];
    readConfig(settings, faults);
    return digestOf([VERSION, import.meta.url, kinds, sharedComponents(settings), faults]);
  };
  const kept: (ToolList & { key: string; trace: DiskTrace }) | undefined = attempt(() =>
    JSON.parse(String(readWhole(file, file))),
  );
  if (kept && kept.key === keyNow() && isUnchanged(disk, kept.trace)) return kept;

  const traced = traceDisk(disk);
  const catalog = await loadCatalog(path, context.host, kinds, traced.disk);
  const compiled = catalogTools(catalog, context);
  const list = { entries: compiled.map(entryOf), faults: catalog.faults };
  const trace = compiled.length >= FEWEST_TO_KEEP && traced.trace();
  // Without it, the next start is only slower.
  if (trace) await writeAtomically(file, JSON.stringify({ ...list, key: keyNow(), trace }), 0o600).catch(() => {});
  return { ...list, compiled };
}

function entryOf({ name, description, parameters, definition, holder, hosts }: CatalogTool): ToolEntry {
  return {
    spec: { name, description, parameters },
    kind: kindOf(definition),
    workflow: definition.name,
    file: holder,
    chosen: definition.file,
    hosts: hosts?.() ?? [],
  };
}
