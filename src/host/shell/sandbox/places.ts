import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Settings } from "../../../settings/settings.js";
import { createPaths } from "../../files/paths.js";
import { locateRepository } from "../../git/locate.js";
import { foldersOf, programsIn } from "../../processes/search-path.js";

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
  const isInstalled = (program: string): boolean => !programsIn(foldersOf(env.PATH), program).next().done;
  const wanted = Object.entries(caches).flatMap(([program, folders]) => (isInstalled(program) ? folders : []));
  return wanted.filter((folder) => isAbsolute(folder));
}

/** Sockets, and folders of them, whose servers would run a command outside the sandbox. */
export function controlSockets({ env, userHome }: Settings): string[] {
  const uid = process.getuid?.();
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${uid}`;
  const named = [
    /^unix:\/\/(.+)/.exec(env.DOCKER_HOST ?? "")?.[1],
    /^unix:\/\/(.+)/.exec(env.CONTAINER_HOST ?? "")?.[1],
    /unix:path=([^,;]+)/.exec(env.DBUS_SESSION_BUS_ADDRESS ?? "")?.[1],
    env.TMUX?.split(",")[0],
  ];
  return [
    ...under("/var/run", ["docker.sock", "docker", "containerd", "podman", "crio", "libvirt", "screen"]),
    ...under("/var/run", ["dbus/system_bus_socket", "systemd/private"]),
    ...under("/var", ["snap/lxd/common/lxd/unix.socket", "lib/incus/unix.socket"]),
    ...under(runtime, ["bus", "systemd", "docker.sock", "docker", "podman"]),
    ...under(userHome, [".docker/run", ".docker/desktop", ".colima", ".orbstack/run", ".rd/docker.sock"]),
    join(env.TMUX_TMPDIR || "/tmp", `tmux-${uid}`),
    ...named.flatMap((path) => (path?.startsWith("/") ? path : [])),
  ];
}

/** The git data of a working folder, which lies outside it for a subfolder or a linked worktree. */
export function gitData(folder: string): string[] {
  const repository = locateRepository(folder);
  // A `.git` file can name any folder at all.
  const isReal =
    repository && ["HEAD", "objects", "refs"].every((name) => existsSync(join(repository.commonDir, name)));
  return isReal ? [repository.commonDir] : [];
}

/** All that a confined command, and so a model, can write without asking. */
export function writableFolders(settings: Settings): string[] {
  const paths = createPaths(settings);
  const extra = [...settings.workspace.flatMap(gitData), ...packageCaches(settings), ...settings.sandbox.writable];
  return [...new Set([...paths.writableRoots(), ...extra.map((path) => paths.resolve(path))])];
}

export function under(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name));
}
