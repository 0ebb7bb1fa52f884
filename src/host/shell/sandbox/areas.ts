import { statSync } from "node:fs";
import { dirname } from "node:path";
import { isWithin } from "../../files/paths.js";

type Access = "write" | "read" | "none";

/** A file or folder that exists. It cannot be renamed or removed. */
export interface Area {
  path: string;
  access: Access;
  isFolder: boolean;
  /** What stands in its place. Only for bubblewrap. */
  source?: string;
}

/** Whatever no area covers can be read and not written. An area comes after those that contain it. */
export interface Confinement {
  cwd: string;
  areas: Area[];
  /** This machine's, none, or the commands' private one. */
  network: boolean | NetworkEntry;
  /** Where a command may use Unix sockets. Only for sandbox-exec. */
  sockets?: string[];
  diesWithParent?: boolean;
  /** The program becomes the first process. A shield puts it out of reach of those that it starts. Only for bubblewrap. */
  resident?: { isShielded: boolean };
}

/** What each kind of path gets, and the surroundings in which it does. Where two name one path, the later wins. */
const KINDS = {
  writable: { access: "write", inside: ["read", "none"] },
  // Never inside a hidden folder, or a link of the right name would uncover its target.
  guarded: { access: "read", inside: ["write"] },
  shown: { access: "read", inside: ["none"] },
  hidden: { access: "none", inside: ["write", "read"] },
} satisfies Record<string, { access: Access; inside: Access[] }>;

type Kind = keyof typeof KINDS;

export function arrange(paths: Record<Kind, string[]>): Area[] {
  const wanted = (Object.keys(KINDS) as Kind[]).flatMap((kind) =>
    paths[kind].map((path) => ({ path, ...KINDS[kind] })),
  );
  const areas: Area[] = [];
  const add = (path: string, access: Access): void => {
    areas.push({ path, access, isFolder: !!statSync(path, { throwIfNoEntry: false })?.isDirectory() });
  };
  for (const { path, access, inside } of wanted.sort((a, b) => a.path.length - b.path.length)) {
    const outer = areas.findLast((area) => isWithin(area.path, path));
    if (!inside.some((each) => each === (outer?.access ?? "read"))) continue;
    // Renaming a folder above it would free the path for another file.
    if (outer?.access === "write") for (const folder of foldersBetween(outer.path, path)) add(folder, "write");
    add(path, access);
  }
  return areas;
}

function foldersBetween(outer: string, path: string): string[] {
  const parent = dirname(path);
  return parent.length <= outer.length ? [] : [...foldersBetween(outer, parent), parent];
}

/** What a sandbox needs to be part of the commands' private network. */
export interface NetworkEntry {
  proxyPort: number;
  /** On Linux: the words to put before the sandbox's program. */
  prefix: string[];
  /** On macOS, where loopback is the machine's own: its services that are not open. */
  closedPorts: number[];
}
