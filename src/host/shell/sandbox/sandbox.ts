import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf, summarise } from "../../../core/index.js";
import type { Program } from "../../processes/companion.js";
import type { Confinement } from "./areas.js";
import { bubblewrap } from "./bubblewrap.js";

const PROBE_TIMEOUT_MS = 10_000;

export interface Sandbox extends SandboxStatus {
  wrap?(program: Program, limits: Confinement): Program;
}

const LINUX = {
  kind: "bubblewrap",
  program: "bwrap",
  load: async () => bubblewrap,
  ifMissing: "Install bubblewrap, for example with: sudo apt install bubblewrap.",
  ifBroken: "Allow bubblewrap to make user namespaces, in AppArmor or in the container's settings.",
} as const;

const MACOS = {
  kind: "sandbox-exec",
  program: "sandbox-exec",
  load: async () => (await import("./seatbelt.js")).seatbelt,
  ifMissing: "It is part of macOS, in /usr/bin.",
  ifBroken: "Start Handloom outside any other sandbox.",
} as const;

/** Tries the system's sandbox, since an installed one often cannot work: in a container, or under AppArmor. */
export async function findSandbox(find: (name: string) => string | undefined, network: boolean): Promise<Sandbox> {
  const system = process.platform === "darwin" ? MACOS : LINUX;
  const path = find(system.program);
  if (!path) return { kind: "none", warning: `There is no sandbox: ${system.program} is missing. ${system.ifMissing}` };

  const confine = await system.load();
  let fault: string | undefined;
  for (const prefix of [...(system === LINUX ? deviceGuards(find) : []), []]) {
    function wrap(program: Program, limits: Confinement): Program {
      const { argv, env } = confine(path as string, program, limits);
      return { argv: [...prefix, ...argv], env };
    }
    fault = await faultOf(
      wrap({ argv: ["/bin/sh", "-c", "echo confined"], env: {} }, { cwd: "/", areas: [], network }),
    );
    if (!fault) return { kind: system.kind, wrap };
  }
  return { kind: "none", warning: `There is no sandbox: ${path} does not work (${fault}). ${system.ifBroken}` };
}

function faultOf({ argv: [program = "", ...args] }: Program): Promise<string | undefined> {
  return promisify(execFile)(program, args, { env: {}, timeout: PROBE_TIMEOUT_MS }).then(
    ({ stdout }) => (stdout === "confined\n" ? undefined : "it did not run a test command"),
    (error) => summarise(error.stderr || messageOf(error), 160),
  );
}

/**
 * The sandbox shares this machine's /dev/null and a few more, and root owns them, so it could change their modes.
 * These words start a program where they are mounted read-only. They can still be written to.
 */
function deviceGuards(find: (name: string) => string | undefined): string[][] {
  const [unshare, mount] = process.getuid?.() === 0 ? [find("unshare"), find("mount")] : [];
  if (!unshare || !mount) return [];
  const script = '"$0" -n -o remount,bind,ro /dev && exec "$@"';
  return [[unshare, "--mount", "--propagation", "slave", "/bin/sh", "-c", script, mount]];
}

export interface SandboxStatus {
  kind: "bubblewrap" | "sandbox-exec" | "none";
  /** A sandbox is wanted and there is none: why, and how to get one. */
  warning?: string;
  isWaived?: boolean;
}
