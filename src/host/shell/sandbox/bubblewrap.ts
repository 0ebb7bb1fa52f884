import { constants } from "node:os";
import type { Program } from "../../processes/companion.js";
import type { Area, Confinement } from "./areas.js";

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
    limits.diesWithParent ? ["--die-with-parent"] : [],
    ["--cap-drop", "ALL"],
    process.getuid?.() === 0 ? FILE_CAPABILITIES.flatMap((name) => ["--cap-add", name]) : [],
    ...rest.map(mount),
    ...hiddenFolders.map(({ path }) => ["--remount-ro", path]),
    ...loaderNames.map((name) => ["--setenv", name, env[name] ?? ""]),
    ["--chdir", cwd],
  ];
  const outside = Object.entries(env).filter(([name]) => !loaderNames.includes(name));
  const prefix = typeof network === "object" ? network.prefix : [];
  return { argv: [...prefix, bwrap, ...options.flat(), "--", ...argv], env: Object.fromEntries(outside) };
}

function mount({ path, access, isFolder, source = path }: Area): string[] {
  if (access === "write") return ["--bind-try", source, path];
  if (access === "read") return ["--ro-bind-try", source, path];
  // A device cannot be opened on such a mount, so a hidden file fails to read and is never taken for an empty one.
  return isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}

// A sandbox that serves several commands has one process that outlasts each: its first. No command may take it over.

export const FILTER_FD = 5;
/** Where bubblewrap tells the process's id on the outside. */
export const INFO_FD = 6;

/** For bubblewrap, after /proc is mounted. The two files would give a way to write the process's memory. */
const SHIELD_OPTIONS = [
  ...["--seccomp", `${FILTER_FD}`],
  ...["/proc/1/mem", "/proc/1/task/1/mem"].flatMap((path) => ["--ro-bind", "/dev/null", path]),
];

const X32 = 0x4000_0000;

/** By the kernel's audit number of each architecture: ptrace, process_vm_writev, pidfd_open and prlimit64. */
const CALLS: [architecture: number, numbers: number[]][] = [
  [0xc000_003e, [101, 311, 434, 302]],
  [0xc000_003e, [X32 + 521, X32 + 540, X32 + 434, X32 + 302]],
  [0x4000_0003, [26, 348, 434, 340]],
  [0xc000_00b7, [117, 271, 434, 261]],
  [0x4000_0028, [26, 377, 434, 369]],
];

const [LOAD, SKIP_UNLESS, RETURN] = [0x20, 0x15, 0x06];
/** Offsets in the kernel's `seccomp_data`. */
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [ALLOW, REFUSE] = [0x7fff_0000, 0x5_0000 + constants.errno.EPERM];

export const HAS_SHIELD = process.arch === "x64" || process.arch === "arm64";

/** A seccomp program that refuses those calls where they name process 1, and allows everything else. */
export function shieldFilter(): Buffer {
  const checks = CALLS.flatMap(([architecture, numbers]) =>
    numbers.flatMap((number, index) => [
      instruction(LOAD, ARCHITECTURE),
      instruction(SKIP_UNLESS, architecture, 5),
      instruction(LOAD, NUMBER),
      instruction(SKIP_UNLESS, number, 3),
      // Only ptrace has the process as its second argument.
      instruction(LOAD, index === 0 ? SECOND_ARGUMENT : FIRST_ARGUMENT),
      instruction(SKIP_UNLESS, 1, 1),
      instruction(RETURN, REFUSE),
    ]),
  );
  return Buffer.concat([...checks, instruction(RETURN, ALLOW)]);
}

function instruction(code: number, value: number, skipped = 0): Buffer {
  const bytes = Buffer.from([code, 0, 0, skipped, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}
