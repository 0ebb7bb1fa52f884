import { dirname, join, resolve } from "node:path";
import { UsageError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Agency, Catalog, Component, Snapshot, Workflow } from "../definitions.js";
import { allKinds } from "../kinds/index.js";
import type { Kind } from "../kinds/kind.js";
import { check } from "./check.js";
import { loadComponent } from "./component.js";
import { readConfig } from "./config.js";
import { type Disk, movedHere, realDisk, snapshotDisk } from "./disk.js";
import { type Fault, type Field, formatFault, refuse } from "./field.js";
import { checkReferences, unknown } from "./graph.js";
import { discover, findManifest, type Loader, readDefinition, workflowsUnder } from "./loader.js";
import { resourceSchemas } from "./resource-schema.js";
import { AGENCY } from "./schemas.js";
import { loadWorkflow } from "./workflow.js";

/** Loads a manifest, an archive, or all that is under a folder. What is broken is left out and named in `faults`. */
export async function loadCatalog(
  from: string | Snapshot,
  { settings, pools }: Host,
  ofFeatures: Kind[],
  real: Disk = realDisk(settings),
): Promise<Catalog> {
  const snapshot = typeof from === "string" ? undefined : movedHere(from, settings);
  const disk = snapshot ? snapshotDisk(snapshot) : real;
  const root = snapshot?.file ?? resolve(settings.cwd, String(from));
  if (!disk.exists(root))
    throw new UsageError(`${snapshot?.file ?? from} does not exist. Name a workflow's file or folder.`);
  const faults: Fault[] = [];
  const kinds = allKinds(ofFeatures);
  const resourceSchema = resourceSchemas(kinds).resource;
  const config = readConfig(settings, faults);
  const loader: Loader = { settings, pools, disk, kinds, resourceSchema, faults, config, components: new Map() };
  const { workflows, agencies, components }: Pick<Catalog, "workflows" | "agencies" | "components"> = {
    workflows: [],
    agencies: [],
    components: [],
  };

  for (const [kind, found] of discover(root, loader)) {
    if (kind === "agency") {
      const agency = await loadAgency(found, loader);
      if (agency) agencies.push(agency);
    } else if (kind === "component") {
      const component = await loadComponent(found, loader);
      if (component) components.push({ component });
    } else {
      const workflow = await loadWorkflow(found, loader);
      if (workflow) workflows.push(workflow);
      for (const component of workflow?.components.values() ?? []) components.push({ component, workflow });
    }
  }
  return {
    workflows,
    agencies,
    snapshot: disk.snapshot,
    chosen: snapshot?.chosen,
    components: firstOfEach(components, ({ component }) => contentOf(component)),
    faults: firstOfEach(faults, formatFault).sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
  };
}

function contentOf({ manifest, resources, env }: Component): string {
  return JSON.stringify([manifest, resources.map(({ field }) => field.value), env]);
}

function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) firsts.set(keyOf(item), firsts.get(keyOf(item)) ?? item);
  return [...firsts.values()];
}

/** An agency loads if its entry agent does. A broken agent beside it fails only the calls to it. */
async function loadAgency(path: string, loader: Loader): Promise<Agency | undefined> {
  const file = await findManifest(path, "agency", loader);
  const manifest = file && (await readDefinition(file, loader));
  if (!manifest) return undefined;
  const spec = check(AGENCY, manifest);

  const agents = new Map<string, Workflow>();
  const loaded: (Workflow | undefined)[] = [];
  for (const agentPath of agentPaths(manifest, loader)) {
    const agent = agentPath ? await loadWorkflow(agentPath, loader) : undefined;
    if (agent && agents.has(agent.name)) refuse(agent.file, `Two agents are named ${agent.name}. Rename one.`, loader);
    else if (agent) agents.set(agent.name, agent);
    loaded.push(agent);
  }
  for (const agent of agents.values()) checkReferences(agent.resources.values(), "agent", agents);
  if (!spec) return undefined;

  const { name, description, version, targetAgentId } = spec.metadata;
  const entry = targetAgentId ? agents.get(targetAgentId) : loaded[0];
  if (entry) return { name, description, version, file, manifest: spec, agents, entry };
  const none = "The agency has no first agent that loads. Put a working one under agents/.";
  const fault = targetAgentId ? unknown("working agent", targetAgentId, agents) : none;
  manifest.at("metadata", "targetAgentId").report("fatal", fault);
  return undefined;
}

/** A listed path that does not exist is reported, and stands as undefined. */
function agentPaths(manifest: Field, loader: Loader): (string | undefined)[] {
  const folder = dirname(manifest.source.file);
  const listed = manifest.items("agents");
  if (listed.length === 0) return workflowsUnder(join(folder, "agents"), loader);
  return listed.map((field) => {
    const path = resolve(folder, String(field.value));
    if (loader.disk.exists(path)) return path;
    field.report("error", `${field.value} does not exist. Give a path from the agency's folder.`);
    return undefined;
  });
}
