// The Unix sockets that a sandbox hides. A read-only mount does not keep a command from connecting to one.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expandTilde, type Settings, tempFolderOf } from "../../../settings/settings.js";
import { isWithin, realPath } from "../../files/paths.js";
import { under } from "./places.js";

/** A user's name is looked up through these. */
const NEEDED = /^\/(run\/systemd\/userdb|var\/lib\/sss|run\/nslcd|var\/run\/nslcd)\//;

/** The services of this machine. A server inside the commands' private network is not among them. */
export function serviceSockets({ network, workspace, userHome }: Settings): string[] {
  if (process.platform !== "linux") return [];
  const open = [...workspace, ...openSockets({ network, userHome })];
  const paths = new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<= \d+ )\/.*/g));
  return [...paths]
    .filter((path) => !NEEDED.test(path) && !open.some((folder) => isWithin(folder, realPath(path))))
    .sort();
}

/** The entries of `[network] allow` that are paths. */
export function openSockets({ network, userHome }: Pick<Settings, "network" | "userHome">): string[] {
  return network.allow.filter((entry) => /^[/~]/.test(entry)).map((path) => realPath(expandTilde(path, userHome)));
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

/** macOS closes every socket, so it needs the opposite list. */
export function socketPlaces(settings: Settings, hasLogins = false): string[] {
  const { workspace, env } = settings;
  const agent = hasLogins && env.SSH_AUTH_SOCK ? [env.SSH_AUTH_SOCK] : [];
  return [...workspace, tempFolderOf(env), ...agent, ...openSockets(settings)].map(realPath);
}
