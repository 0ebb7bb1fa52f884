import type { Program } from "../../processes/companion.js";
import type { Area, Confinement } from "./areas.js";
import { INFO_FD, SHIELD_OPTIONS } from "./shield.js";

/** Root keeps its say over files, which a workspace of another owner needs. None of these opens a read-only mount. */
const FILE_CAPABILITIES = ["CAP_DAC_OVERRIDE", "CAP_CHOWN", "CAP_FOWNER"];

export function bubblewrap(bwrap: string, { argv, env }: Program, limits: Confinement): Program {
  const { cwd, areas, network, resident } = limits;
  const [system, rest] = [areas.filter(({ path }) => path === "/"), areas.filter(({ path }) => path !== "/")];
  const hiddenFolders = areas.filter(({ access, isFolder }) => access === "none" && isFolder);
  // These would load code into the programs that run outside, so they are set only inside.
  const loaderNames = Object.keys(env).filter((name) => name.startsWith("LD_") && env[name] !== undefined);
  const options = [
    ["--ro-bind", "/", "/"],
    ...system.map(mount),
    ["--dev", "/dev"],
    // With its own process ids, a command can neither read nor signal the user's other processes.
    ["--unshare-pid", "--proc", "/proc", "--new-session"],
    resident ? ["--as-pid-1", "--info-fd", `${INFO_FD}`] : [],
    resident?.isShielded ? SHIELD_OPTIONS : [],
    network ? [] : ["--unshare-net"],
    ["--cap-drop", "ALL"],
    process.getuid?.() === 0 ? FILE_CAPABILITIES.flatMap((name) => ["--cap-add", name]) : [],
    ...rest.map(mount),
    ...hiddenFolders.map(({ path }) => ["--remount-ro", path]),
    ...loaderNames.map((name) => ["--setenv", name, env[name] ?? ""]),
    ["--chdir", cwd],
  ];
  const outside = Object.entries(env).filter(([name]) => !loaderNames.includes(name));
  return { argv: [bwrap, ...options.flat(), "--", ...argv], env: Object.fromEntries(outside) };
}

function mount({ path, access, isFolder }: Area): string[] {
  if (access === "write") return ["--bind-try", path, path];
  if (access === "read") return ["--ro-bind-try", path, path];
  // A device cannot be opened on such a mount, so a hidden file fails to read and is never taken for an empty one.
  return isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}
