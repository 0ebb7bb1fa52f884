import { dirname } from "node:path";
import type { Resource, Workflow } from "../definitions.js";
import { adviseOn, adviseOnUnused } from "./advice.js";
import { check } from "./check.js";
import { loadComponentsFor } from "./component.js";
import { configFor } from "./config.js";
import type { Field } from "./field.js";
import { checkGraph, checkReferences, inOrder, unknown } from "./graph.js";
import { findManifest, type Loader, readDefinition, watchFaults } from "./loader.js";
import { findOutputReads } from "./output-reads.js";
import { loadResources } from "./resources.js";
import { WORKFLOW } from "./schemas.js";

const AGENT_SETTINGS = Object.keys(WORKFLOW.properties.settings.properties.agentSettings.properties);

export async function loadWorkflow(path: string, loader: Loader): Promise<Workflow | undefined> {
  const file = await findManifest(path, "workflow", loader);
  if (!file) return undefined;
  // A broken component is left out. It stops only the workflows that require its resources.
  const components = await loadComponentsFor(dirname(file), loader);
  const hasFailed = watchFaults(loader);
  const manifest = await readDefinition(file, loader);
  if (!manifest) return undefined;
  const spec = check(WORKFLOW, manifest);
  const resources = await loadResources(manifest, loader);

  const own = [...resources.values()];
  for (const resource of [...components.values()].flatMap((component) => component.resources)) {
    if (!resources.has(resource.id)) resources.set(resource.id, resource);
  }
  const target = findTarget(manifest, resources);
  checkGraph([...own, ...target], resources);
  checkReferences(own, "component", components);
  warnOfUnbuilt(manifest);
  if (!spec?.settings?.certFile !== !spec?.settings?.keyFile)
    manifest.at("settings").report("fatal", "TLS needs both certFile and keyFile. Add the other.");
  if (!spec || hasFailed()) return undefined;

  const { name, description, version } = spec.metadata;
  const [settings, config, plan] = [spec.settings ?? {}, configFor(name, loader), inOrder(target, resources)];
  adviseOn(plan, resources);
  adviseOnUnused(own, plan, resources);
  const outputReads = findOutputReads(plan);
  return {
    name,
    description,
    version,
    file,
    manifest: spec,
    settings,
    config,
    resources,
    components,
    plan,
    outputReads,
  };
}

/** The target, or none: a workflow that only serves web routes needs none. */
function findTarget(manifest: Field, resources: Map<string, Resource>): Resource[] {
  const field = manifest.at("metadata", "targetActionId");
  const target = resources.get(String(field.value));
  if (target) return [target];
  if (!manifest.has("settings", "webServer")) {
    const missing = "metadata.targetActionId is missing. Name the resource that gives the result.";
    field.report("fatal", field.value === null ? missing : unknown("resource", String(field.value), resources));
  }
  return [];
}

function warnOfUnbuilt(manifest: Field): void {
  const warn = (field: Field, message: string): void => {
    if (field.value !== null) field.report("warning", message);
  };
  warn(manifest.at("tests"), "Handloom does not run a workflow's tests. Call it with `handloom run --input` instead.");
  const agent = manifest.at("settings", "agentSettings");
  const idle = agent.entries().flatMap(([key]) => (AGENT_SETTINGS.includes(key) ? [] : key));
  if (idle.length > 0) warn(agent, `These have no effect, since Handloom builds no image: ${idle.join(", ")}.`);
  const bot = manifest.at("settings", "input", "bot");
  if (bot.at("executionType").value !== "stateless")
    warn(bot, "Handloom has no polling bots. Use executionType: stateless.");
}
