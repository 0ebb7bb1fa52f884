// Where definitions are read from: the disk, or a snapshot of what was once read there.

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Settings, variable } from "../../settings/settings.js";
import type { Snapshot } from "../definitions.js";
import { readText } from "./yaml.js";

export interface Disk {
  exists(path: string): boolean;
  isFolder(path: string): boolean;
  names(folder: string): string[];
  read(file: string): string;
  realPath(folder: string): string;
  /** Gives the folder that holds an archive's files. */
  unpack(archive: string): Promise<string>;
  /** What has been read so far, for loading `file`, or for one of its components. With no file, all of it. */
  snapshot(file: string, chosen: string): Snapshot;
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function sharedComponents({ env, userHome, cwd }: Settings): string {
  return resolve(cwd, variable(env, "COMPONENT_DIR") ?? join(userHome, ".kdeps", "components"));
}

export function realDisk(settings: Settings): Disk {
  const [files, archives] = [new Map<string, string>(), new Map<string, string>()];
  const keep = (kept: Map<string, string>, path: string, value: string): string =>
    kept.set(path, value).get(path) as string;
  return {
    exists: existsSync,
    isFolder,
    names: (folder) => readdirSync(folder),
    read: (file) => keep(files, file, readText(file)),
    realPath: (folder) => realpathSync.native(folder),
    unpack: async (archive) => keep(archives, archive, (await import("./archive.js")).unpack(archive, settings.home)),
    snapshot(file, chosen) {
      const shared = sharedComponents(settings);
      // An agency's agents and what an archive holds may lie anywhere. Otherwise the neighbours are left out.
      const isSpread = !file || archives.size > 0 || basename(file).startsWith("agency.");
      const folders = isSpread ? [""] : [join(dirname(file), "/"), join(shared, "/")];
      return {
        file,
        chosen,
        roots: [shared, settings.cwd],
        files: Object.fromEntries([...files].filter(([path]) => folders.some((folder) => path.startsWith(folder)))),
        archives: Object.fromEntries(archives),
      };
    },
  };
}

/** On another machine, the working folder and the user's components lie elsewhere. */
export function movedHere(snapshot: Snapshot, settings: Settings): Snapshot {
  const roots = [sharedComponents(settings), settings.cwd];
  function move(path: string): string {
    const index = snapshot.roots.findIndex((root) => path.startsWith(`${root}/`));
    return index < 0 ? path : roots[index] + path.slice(snapshot.roots[index]?.length);
  }
  const moved = (kept: Record<string, string>, change: (value: string) => string): Record<string, string> =>
    Object.fromEntries(Object.entries(kept).map(([path, value]) => [move(path), change(value)]));
  const { file, chosen, files, archives } = snapshot;
  return {
    file: move(file),
    chosen: move(chosen),
    roots,
    files: moved(files, String),
    archives: moved(archives, move),
  };
}

export function snapshotDisk(snapshot: Snapshot): Disk {
  const { files, archives } = snapshot;
  const paths = Object.keys({ ...files, ...archives });
  const under = (folder: string): string[] =>
    paths.flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));
  return {
    exists: (path) => paths.includes(path) || under(path).length > 0,
    isFolder: (path) => under(path).length > 0,
    names: (folder) => [...new Set(under(folder).map((rest) => rest.split("/")[0] as string))],
    read: (file) => files[file] ?? "",
    realPath: (folder) => folder,
    unpack: async (archive) => archives[archive] ?? "",
    snapshot: () => snapshot,
  };
}
