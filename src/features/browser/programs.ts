// What Playwright is given to run: a Chromium of this machine, or a script that runs one in a container.

import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { quote, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { memoryLimitOf } from "../../host/processes/memory.js";
import { runWhenGone } from "../../host/processes/reaper.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const MAC_APPS = ["Chromium", "Google Chrome", "Microsoft Edge"].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

/** Playwright talks on descriptors 3 and 4, which cross into the container as its stdin and stdout. */
const IN_CONTAINER = `for name in ${NAMES.join(" ")} /ms-playwright/chromium-*/chrome-linux*/chrome; do
  command -v "$name" >/dev/null && exec "$name" "$@" 3<&0 4>&1 </dev/null >&2
done
echo "The image has no Chromium." >&2; exit 127`;

interface Container extends Record<"scratch" | "data" | "arrivals", string> {
  /** Chromium then has no sandbox, and so needs no room for one. */
  isRoot: boolean;
  released: AbortSignal;
}

export function findChromium(host: Host): string {
  const { executable } = host.settings.browser;
  const candidates = executable
    ? [executable.includes("/") ? host.paths.resolve(executable) : host.programs.find(executable)]
    : [...NAMES.map((name) => host.programs.find(name)), ...MAC_APPS];
  const found = candidates.find((path) => path && existsSync(path));
  if (found) return found;
  if (executable) throw new ToolError(`[browser] executable names ${executable}, which does not exist.`);
  throw new ToolError("No Chromium, Chrome or Edge was found. Install one, or set [browser] executable or image.");
}

/** Writes the script into `scratch`. `data` and `arrivals` have the same paths inside the container. */
export function containerScript(host: Host, image: string, wanted: Container): string {
  const { scratch, data, arrivals, isRoot, released } = wanted;
  const { browser, env } = host.settings;
  const docker = host.programs.find("docker");
  const engine = docker ?? host.programs.find("podman");
  if (!engine) throw new ToolError("[browser] image needs docker or podman on PATH. Install one, or remove image.");
  const name = `handloom-${basename(scratch)}`;
  const memory = memoryLimitOf(browser);
  // Chromium's sandbox is made of namespaces, which Docker's filter forbids, and a chroot, which Podman's ties to this.
  const asUser = docker
    ? [`--user=${process.getuid?.()}:${process.getgid?.()}`, "--security-opt=seccomp=unconfined"]
    : ["--userns=keep-id", "--cap-add=SYS_CHROOT"];
  const argv = [
    ...[engine, "run", "--rm", `--name=${name}`, "--interactive", "--init", "--env=HOME=/tmp"],
    // The guarding proxy listens on this machine's loopback.
    "--network=host",
    ...["--cap-drop=ALL", "--security-opt=no-new-privileges", ...(isRoot ? ["--user=0:0"] : asUser)],
    ...(memory ? [`--memory=${memory}`, `--memory-swap=${memory}`] : []),
    ...(browser.cpu_limit ? [`--cpus=${browser.cpu_limit}`] : []),
    ...[data, arrivals].map((folder) => `--volume=${folder}:${folder}`),
    ...["--entrypoint=/bin/sh", image, "-c", IN_CONTAINER, "chromium"],
  ];
  const script = join(scratch, "container.sh");
  writeFileSync(script, `#!/bin/sh\nexec ${argv.map(quote).join(" ")} "$@" <&3 >&4\n`, { mode: 0o700 });
  // A container outlives a client that is killed.
  const removal = runWhenGone('exec "$@"', [engine, "rm", "--force", name], env);
  released.addEventListener("abort", () => removal.end());
  return script;
}
