// The sandbox's own caches. Programs are pointed at them, so nothing that a command stores is read by the user's own runs.

import { type Dirent, existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Environment, Settings } from "../../../settings/settings.js";
import { realPath } from "../../files/paths.js";
import { SANDBOX_CACHES } from "../../files/protected.js";
import { entriesOf } from "../../files/regular.js";
import type { Area } from "./areas.js";

const MAX_DEPTH = 3;
/** A folder with more entries is a cache's inside, and costs too much to look through. */
const MAX_ENTRIES = 100;

/** Whether an entry of the user's folder is something installed, which a command should go on finding. */
type IsInstalled = (entry: Dirent, depth: number) => boolean;

const byVersion: IsInstalled = (entry) => !entry.isFile() && /\d\.\d|-\d{3,}$/.test(entry.name);
const byDepth: IsInstalled = (entry, depth) => !entry.isFile() && depth === MAX_DEPTH && !/^\.|^v\d+$/.test(entry.name);
const byName: IsInstalled = ({ name }, depth) =>
  depth === 1 && /^(bin|init\.d|config|credentials|\w+\.(toml|properties|gradle))$/.test(name);

/** The XDG folders serve any program. The rest are for those that do not look there. */
const FOLDERS: [variable: string, own: string, usual?: string, isInstalled?: IsInstalled][] = [
  ["XDG_CACHE_HOME", "cache", ".cache", byVersion],
  ["XDG_DATA_HOME", "data", ".local/share", byDepth],
  ["XDG_STATE_HOME", "state", ".local/state", byDepth],
  ["CARGO_HOME", "cargo", ".cargo", byName],
  ["GRADLE_USER_HOME", "gradle", ".gradle", byName],
  ["GOPATH", "go"],
  ["GOMODCACHE", "go/pkg/mod"],
  ["GOCACHE", "cache/go-build"],
  ["npm_config_cache", "cache/npm"],
  ["BUN_INSTALL_CACHE_DIR", "cache/bun"],
  ["YARN_GLOBAL_FOLDER", "data/yarn"],
  ["NUGET_PACKAGES", "cache/nuget"],
];

export function cacheRoot({ home }: Settings): string {
  return join(realPath(home), SANDBOX_CACHES);
}

export function cacheVariables(settings: Settings): Environment {
  const { env, userHome } = settings;
  const root = cacheRoot(settings);
  // One that the user has moved would be read-only there.
  const moved = Object.keys(env).filter(
    (name) => /_CACHE(_?DIR|_FOLDER)?$|^(CCACHE|DENO)_DIR$/i.test(name) && isAbsolute(env[name] ?? ""),
  );
  const maven = `-Dmaven.repo.local=${join(root, "cache/maven")} -Dmaven.repo.local.tail=${join(userHome, ".m2/repository")}`;
  return {
    ...Object.fromEntries(moved.map((name) => [name, join(root, "cache", name.toLowerCase())])),
    ...Object.fromEntries(FOLDERS.map(([variable, own]) => [variable, join(root, own)])),
    PNPM_HOME: pnpmHome(settings),
    MAVEN_OPTS: [env.MAVEN_OPTS, maven].filter(Boolean).join(" "),
  };
}

/** pnpm refuses a `node_modules` that came from a store at another path, so the sandbox's stands at the user's. */
export function cacheMounts(settings: Settings): Area[] {
  const home = pnpmHome(settings);
  if (!home) return [];
  // Beside the other caches, where no command can put a link in its place.
  const source = `${cacheRoot(settings)}-pnpm`;
  mkdirSync(source, { recursive: true, mode: 0o700 });
  return [{ path: realPath(join(home, "store")), source, access: "write", isFolder: true }];
}

function pnpmHome({ env, userHome }: Settings): string | undefined {
  const home = env.PNPM_HOME || join(env.XDG_DATA_HOME || join(userHome, ".local/share"), "pnpm");
  return process.platform === "linux" && existsSync(join(home, "store")) ? home : undefined;
}

/** Links to the interpreters, browsers and settings that the user's folders hold. What they lead to stays read-only. */
export function linkInstalled(settings: Settings): void {
  for (const [variable, own, usual = "", isInstalled] of FOLDERS) {
    if (isInstalled)
      link(settings.env[variable] || join(settings.userHome, usual), join(cacheRoot(settings), own), isInstalled);
  }
}

function link(from: string, to: string, isInstalled: IsInstalled, depth = 1): void {
  const entries = entriesOf(from);
  // A command may have put a link here, to have this write somewhere else.
  if (
    entries.length === 0 ||
    (depth > 1 && entries.length > MAX_ENTRIES) ||
    lstatSync(to, { throwIfNoEntry: false })?.isDirectory() === false
  )
    return;
  for (const entry of entries) {
    const [source, own] = [join(from, entry.name), join(to, entry.name)];
    if (!isInstalled(entry, depth)) {
      if (entry.isDirectory() && depth < MAX_DEPTH) link(source, own, isInstalled, depth + 1);
    } else if (!lstatSync(own, { throwIfNoEntry: false })) {
      mkdirSync(to, { recursive: true });
      symlinkSync(source, own);
    }
  }
}
