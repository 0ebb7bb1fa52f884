// Some test runners stop if they cannot write their caches into the project. In plan mode they get other places for them.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Environment, Settings } from "../../../settings/settings.js";
import { realPath } from "../../files/paths.js";
import type { Area } from "./areas.js";
import { cacheRoot } from "./caches.js";

const VARIABLES = ["CARGO_TARGET_DIR", "RUFF_CACHE_DIR", "MYPY_CACHE_DIR", "COVERAGE_FILE"];
/** Vite has no variable for these. */
const VITE_FOLDERS = [".vite", ".vite-temp"];

export function buildScratch(settings: Settings, canMount: boolean): { areas: Area[]; env: Environment } {
  const { cwd } = settings;
  const folder = join(cacheRoot(settings), `plan-${createHash("sha1").update(cwd).digest("hex").slice(0, 12)}`);
  mkdirSync(folder, { recursive: true });
  const modules = join(cwd, "node_modules");
  const hasVite = ["vite", "vitest"].some((name) => existsSync(join(modules, name)));
  const names = canMount && hasVite && realPath(modules) === modules ? VITE_FOLDERS : [];
  const areas = names.flatMap((name): Area[] => {
    // Beside the other caches, where no command can put a link in its place.
    const [path, source] = [join(modules, name), `${cacheRoot(settings)}${name}`];
    for (const each of [path, source]) mkdirSync(each, { recursive: true });
    return realPath(path) === path ? [{ path, source, access: "write", isFolder: true }] : [];
  });
  return { areas, env: Object.fromEntries(VARIABLES.map((name) => [name, join(folder, name.toLowerCase())])) };
}
