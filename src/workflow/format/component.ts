import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import util from "node:util";
import { messageOf } from "../../core/index.js";
import type { Component } from "../definitions.js";
import { check } from "./check.js";
import { sharedComponents } from "./disk.js";
import { type Field, refuse } from "./field.js";
import { inOrder } from "./graph.js";
import type { Loader } from "./loader.js";
import { ARCHIVE_ENDINGS, findManifest, manifestIn, pathsIn, readDefinition, watchFaults } from "./loader.js";
import { findOutputReads } from "./output-reads.js";
import { loadResources } from "./resources.js";
import { COMPONENT } from "./schemas.js";
import { readText } from "./yaml.js";

const NO_OS_PACKAGES = "Handloom installs no system packages. Install these yourself.";

/** The user's components, then those in a workflow's `components` folder, which replace any of the same name. */
export async function loadComponentsFor(folder: string, loader: Loader): Promise<Map<string, Component>> {
  const shared = sharedComponents(loader.settings);
  const components = new Map<string, Component>();
  for (const path of [...pathsIn(shared, loader), ...pathsIn(join(folder, "components"), loader)]) {
    if (!path.endsWith(ARCHIVE_ENDINGS.component) && !manifestIn(path, "component", loader)) continue;
    const component = await loadComponent(path, loader);
    if (component) components.set(component.name, component);
  }
  return components;
}

export async function loadComponent(path: string, loader: Loader): Promise<Component | undefined> {
  if (!loader.components.has(path)) loader.components.set(path, await readComponent(path, loader));
  return loader.components.get(path);
}

async function readComponent(path: string, loader: Loader): Promise<Component | undefined> {
  const hasFailed = watchFaults(loader);
  const file = await findManifest(path, "component", loader);
  const manifest = file && (await readDefinition(file, loader));
  if (!manifest) return undefined;
  const spec = check(COMPONENT, manifest);
  const byId = await loadResources(manifest, loader);
  const env = readEnvFile(join(dirname(file), ".env"), loader);
  if (!spec || hasFailed()) return undefined;
  if (spec.setup?.osPackages?.length) manifest.at("setup", "osPackages").report("warning", NO_OS_PACKAGES);

  const resources = [...byId.values()];
  const inline = resources.filter(({ field }) => field.source === manifest.source);
  const plan = inline.length > 0 ? inline : inOrder(resources, byId);
  for (const { field } of plan) warnOfIgnored(field);
  const { name, description, version } = spec.metadata;
  const { setup, teardown } = spec;
  const inputs = spec.interface?.inputs ?? [];
  const parts = { inputs, setup, teardown, resources, plan, env, outputReads: findOutputReads(plan) };
  return { name, description, version, file, manifest: spec, ...parts };
}

function warnOfIgnored(resource: Field): void {
  for (const key of ["validations", "onError"].filter((key) => resource.has(key)))
    resource
      .at(key)
      .report("warning", `A call of this component ignores ${key}. Put that on the resource that calls it.`);
}

/** Always from the real disk, so that no snapshot holds its secrets. */
function readEnvFile(file: string, loader: Loader): Component["env"] {
  try {
    return existsSync(file) ? { ...util.parseEnv(readText(file)) } : {};
  } catch (error) {
    return refuse(file, messageOf(error), loader) ?? {};
  }
}
