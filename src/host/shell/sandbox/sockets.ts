import { join } from "node:path";
import type { Settings } from "../../../settings/settings.js";
import { under } from "./disk.js";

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
