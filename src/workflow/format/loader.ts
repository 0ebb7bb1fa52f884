import { basename, join } from "node:path";
import { messageOf } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Component } from "../definitions.js";
import type { Kind } from "../kinds/kind.js";
import type { Disk } from "./disk.js";
import { type Fault, type Field, refuse } from "./field.js";
import { parseYaml } from "./yaml.js";

/** What the steps of one load share. */
export interface Loader extends Pick<Host, "settings" | "pools"> {
  disk: Disk;
  kinds: Kind[];
  resourceSchema: object;
  faults: Fault[];
  /** kdeps' config.yaml. */
  config: unknown;
  /** By path, so that a shared component is read, and its faults told, once. */
  components: Map<string, Component | undefined>;
}

/** In one folder, the first of these wins. */
const MANIFEST_KINDS = ["agency", "workflow", "component"] as const;
type ManifestKind = (typeof MANIFEST_KINDS)[number];

export const ARCHIVE_ENDINGS = { agency: ".kagency", workflow: ".kdeps", component: ".komponent" };
const MANIFEST_ENDINGS = [".yaml", ".yaml.j2", ".yml", ".yml.j2", ".j2"];

export function manifestIn(folder: string, kind: ManifestKind, { disk }: Loader): string | undefined {
  return MANIFEST_ENDINGS.map((ending) => join(folder, kind + ending)).find(disk.exists);
}

/** The paths in a folder, in name order, without hidden ones. None if there is no such folder. */
export function pathsIn(folder: string, loader: Loader): string[] {
  try {
    const names = loader.disk.isFolder(folder) ? loader.disk.names(folder).sort() : [];
    return names.filter((name) => !name.startsWith(".")).map((name) => join(folder, name));
  } catch (error) {
    refuse(folder, `${messageOf(error)}. Make the folder readable.`, loader);
    return [];
  }
}

/** Returns a function that tells whether a fatal fault was found since this call. */
export function watchFaults({ faults }: Loader): () => boolean {
  const start = faults.length;
  return () => faults.slice(start).some(({ severity }) => severity === "fatal");
}

/** The manifest that a folder or an archive holds. Any other file is taken for the manifest itself. */
export async function findManifest(path: string, kind: ManifestKind, loader: Loader): Promise<string | undefined> {
  const isArchive = path.endsWith(ARCHIVE_ENDINGS[kind]) && !loader.disk.isFolder(path);
  if (!isArchive && !loader.disk.isFolder(path)) return path;
  try {
    const folder = isArchive ? await loader.disk.unpack(path) : path;
    return manifestIn(folder, kind, loader) ?? refuse(path, `There is no ${kind}.yaml at its top. Add one.`, loader);
  } catch (error) {
    return refuse(path, `Cannot unpack the archive: ${messageOf(error)}. Pack it again.`, loader);
  }
}

export function isTemplate(file: string, text: string): boolean {
  // An opening mark alone is more likely `${#list}` or the predicate `{# > 1}`.
  const hasMarks = (text.includes("{%") && text.includes("%}")) || (text.includes("{#") && text.includes("#}"));
  return hasMarks || file.endsWith(".j2");
}

/** Reads a manifest or a resource, rendering it first if it is a Jinja2 template. */
export async function readDefinition(file: string, loader: Loader): Promise<Field | undefined> {
  try {
    const text = loader.disk.read(file);
    if (!isTemplate(file, text)) return parseYaml(text, file, loader.faults);
    const { renderJinja } = await import("./jinja.js");
    return parseYaml(await renderJinja(text, loader), file, loader.faults);
  } catch (error) {
    const [message = ""] = messageOf(error).split("\n");
    const [, reason, line] = /^(.*) \(in <string>:(\d+)\)/.exec(message) ?? [];
    if (!line) return refuse(file, message, loader);
    if (reason?.includes("out of fuel"))
      return refuse(file, "Jinja2: the template needs over 1 million steps. Shorten its loops.", loader, Number(line));
    return refuse(file, `Jinja2: ${reason}. Put what is not Jinja2 in {% raw %}…{% endraw %}.`, loader, Number(line));
  }
}

/** The definitions at or under a path, each with its kind. */
export function discover(root: string, loader: Loader): [ManifestKind, string][] {
  if (!loader.disk.isFolder(root)) {
    const isOfKind = (kind: ManifestKind): boolean =>
      basename(root).startsWith(`${kind}.`) || root.endsWith(ARCHIVE_ENDINGS[kind]);
    return [[MANIFEST_KINDS.find(isOfKind) ?? "workflow", root]];
  }
  return foldersUnder(root, loader).flatMap((folder) => {
    const kind = MANIFEST_KINDS.find((candidate) => manifestIn(folder, candidate, loader));
    return kind ? [[kind, folder]] : [];
  });
}

/** Where an agency that lists no agents has them: the folders under `root`, then the archives in it. */
export function workflowsUnder(root: string, loader: Loader): string[] {
  const archives = pathsIn(root, loader).filter((path) => path.endsWith(ARCHIVE_ENDINGS.workflow));
  return [...foldersUnder(root, loader).filter((inner) => manifestIn(inner, "workflow", loader)), ...archives];
}

/** A folder and those below it, each once even where links form a ring. An agency's inside is its own. */
function foldersUnder(folder: string, loader: Loader, seen = new Set<string>()): string[] {
  if (!loader.disk.isFolder(folder) || seen.has(loader.disk.realPath(folder))) return [];
  seen.add(loader.disk.realPath(folder));
  if (manifestIn(folder, "agency", loader)) return [folder];
  const inner = pathsIn(folder, loader).filter((path) => basename(path) !== "node_modules");
  return [folder, ...inner.flatMap((path) => foldersUnder(path, loader, seen))];
}
