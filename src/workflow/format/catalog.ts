import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Host } from "../../host/host.js";
import type { Catalog, Component } from "../definitions.js";
import { allKinds } from "../kinds/index.js";
import type { Kind } from "../kinds/kind.js";
import { loadAgency } from "./agency.js";
import { loadComponent } from "./component.js";
import { readConfig } from "./config.js";
import { type Fault, formatFault } from "./field.js";
import { ARCHIVE_ENDINGS, foldersUnder, isFolder, type Loader, type ManifestKind, manifestIn } from "./loader.js";
import { resourceSchemas } from "./resource-schema.js";
import { loadWorkflow } from "./workflow.js";

/** In one folder, the first of these wins. */
const MANIFEST_KINDS = ["agency", "workflow", "component"] as const;

/** Loads a manifest, an archive, or all that is under a folder. What is broken is left out and named in `faults`. */
export async function loadCatalog(path: string, { settings, pools }: Host, ofFeatures: Kind[]): Promise<Catalog> {
  const root = resolve(settings.cwd, path);
  if (!existsSync(root)) throw new UsageError(`${path} does not exist. Name a workflow's file or folder.`);
  const faults: Fault[] = [];
  const kinds = allKinds(ofFeatures);
  const resourceSchema = resourceSchemas(kinds).resource;
  const loader: Loader = {
    settings,
    pools,
    kinds,
    resourceSchema,
    faults,
    config: readConfig(settings, faults),
    components: new Map(),
  };
  const { workflows, agencies, components }: Omit<Catalog, "faults"> = { workflows: [], agencies: [], components: [] };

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
    components: firstOfEach(components, ({ component }) => contentOf(component)),
    faults: firstOfEach(faults, formatFault).sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
  };
}

function discover(root: string, loader: Loader): [ManifestKind, string][] {
  if (!isFolder(root)) {
    const isOfKind = (kind: ManifestKind): boolean =>
      basename(root).startsWith(`${kind}.`) || root.endsWith(ARCHIVE_ENDINGS[kind]);
    return [[MANIFEST_KINDS.find(isOfKind) ?? "workflow", root]];
  }
  return foldersUnder(root, loader).flatMap((folder) => {
    const kind = MANIFEST_KINDS.find((candidate) => manifestIn(folder, candidate));
    return kind ? [[kind, folder]] : [];
  });
}

function contentOf({ manifest, resources, env }: Component): string {
  return JSON.stringify([manifest, resources.map(({ field }) => field.value), env]);
}

function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) firsts.set(keyOf(item), firsts.get(keyOf(item)) ?? item);
  return [...firsts.values()];
}
