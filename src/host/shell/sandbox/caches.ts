import { delimiter, isAbsolute, join } from "node:path";
import type { Settings } from "../../../settings/settings.js";
import { findProgram } from "../../programs.js";

/**
 * The download caches of the package managers that are installed. Each is named exactly: the folders around them
 * hold programs and settings (`~/.cargo/bin`, `~/.gradle/init.d`) that later run unconfined.
 */
export function packageCaches({ env, userHome }: Settings): string[] {
  const home = (path: string): string => join(userHome, path);
  const isMac = process.platform === "darwin";
  const xdgCache = env.XDG_CACHE_HOME || home(".cache");
  const cache = isMac ? home("Library/Caches") : xdgCache;
  const data = isMac ? home("Library") : env.XDG_DATA_HOME || home(".local/share");
  const cargo = env.CARGO_HOME || home(".cargo");
  const go = env.GOPATH?.split(delimiter)[0] || home("go");
  const gradle = env.GRADLE_USER_HOME || home(".gradle");

  const caches: Record<string, string[]> = {
    npm: [env.npm_config_cache || env.NPM_CONFIG_CACHE || home(".npm"), join(cache, "node-gyp")],
    pnpm: [join(data, "pnpm/store"), join(cache, "pnpm")],
    yarn: [env.YARN_CACHE_FOLDER || join(cache, isMac ? "Yarn" : "yarn"), home(".yarn/berry")],
    bun: [home(".bun/install/cache")],
    deno: [env.DENO_DIR || join(cache, "deno")],
    python3: [env.PIP_CACHE_DIR || join(cache, "pip")],
    uv: [env.UV_CACHE_DIR || join(xdgCache, "uv")],
    poetry: [join(cache, "pypoetry")],
    cargo: [join(cargo, "registry"), join(cargo, "git")],
    go: [env.GOCACHE || join(cache, "go-build"), env.GOMODCACHE || join(go, "pkg/mod"), join(go, "pkg/sumdb")],
    mvn: [home(".m2/repository")],
    gradle: [join(gradle, "caches"), join(gradle, "daemon"), join(gradle, "native")],
    composer: [join(cache, "composer")],
    dotnet: [home(".nuget/packages")],
    ccache: [env.CCACHE_DIR || join(cache, "ccache")],
  };
  const wanted = Object.entries(caches).flatMap(([program, folders]) => (findProgram(program, env) ? folders : []));
  return wanted.filter((folder) => isAbsolute(folder));
}
