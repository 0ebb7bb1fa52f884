import { basename, dirname, join } from "node:path";
import type { Resource } from "../definitions.js";
import { compileResource } from "../engine/resource.js";
import { check } from "./check.js";
import type { Field } from "./field.js";
import { type Loader, pathsIn, readDefinition } from "./loader.js";

/** A manifest's inline resources, then those of the `resources` folder beside it, by id. */
export async function loadResources(manifest: Field, loader: Loader): Promise<Map<string, Resource>> {
  const fields = manifest.items("resources");
  for (const file of pathsIn(join(dirname(manifest.source.file), "resources"), loader).filter((each) =>
    isResourceFile(each, loader),
  )) {
    const field = await readDefinition(file, loader);
    if (field && field.value !== null) fields.push(field);
  }

  const resources = new Map<string, Resource>();
  for (const field of fields) {
    const fits = check(loader.resourceSchema, field) !== undefined;
    if (fits) listItems(field);
    const id = field.at("actionId");
    if (typeof id.value !== "string") continue;
    const first = resources.get(id.value)?.field.source.file;
    if (first) id.report("fatal", `The actionId ${id.value} is also used in ${basename(first)}. Rename one.`);
    // One that does not fit still holds its id, or all that require it would be reported too.
    else resources.set(id.value, fits ? compileResource(field.apart(), loader.kinds) : placeholder(id.value, field));
  }
  return resources;
}

/** `items: "{{ list }}"` stands for a list of that one entry. */
function listItems(resource: Field): void {
  const items = resource.at("items");
  if (typeof items.value !== "string") return;
  if (!/\{\{|\(/.test(items.value))
    items.report("fatal", 'items is plain text. Write a list, as in [a, b], or "{{ … }}".');
  Object.assign(resource.value as object, { items: [items.value] });
}

function isResourceFile(file: string, { disk }: Loader): boolean {
  return /\.ya?ml$/i.test(file) || (file.endsWith(".j2") && !disk.exists(file.slice(0, -".j2".length)));
}

function placeholder(id: string, field: Field): Resource {
  const nothing = async (): Promise<null> => null;
  return { id, field, requires: [], actions: [], ...field.apart().findings, run: nothing, body: nothing };
}
