import { statSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import { ToolError } from "../../core/errors.js";
import { warning } from "../../core/event.js";
import { lazy } from "../../core/lazy.js";
import type { Turn } from "../../core/turn.js";
import type { Environment } from "../../settings/settings.js";
import { findDiskFault } from "../disk.js";
import { isWithin, realPath } from "../files/paths.js";
import { trailerFor } from "../git/trailer.js";
import { installGitShim } from "../git/trailer-shim.js";
import { findProgram } from "../programs.js";
import { createReaper, type Reaper } from "./reaper.js";
import { createPolicy } from "./sandbox/policy.js";
import { findSandbox, type Sandbox } from "./sandbox/sandbox.js";
import { HAS_SHIELD } from "./sandbox/shield.js";
import type { Launch } from "./supervisor.js";
import type { CaptureRequest, Program, SandboxStatus, ShellOptions } from "./types.js";

/** Nobody is there to page, edit or type a password. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "true",
  VISUAL: "true",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
};

const SYSTEM_PATH = ["/usr/bin", "/bin"];

export interface Prepared extends Omit<Launch, "mark" | "stdio"> {
  confined: boolean;
  /** The same sandbox around a shell that reads its commands from stdin, where the system has such a one. */
  resident?: Program;
}

/** Decides what a command runs with: its folder, its environment and its sandbox. */
export interface Launcher {
  prepare(request: Pick<CaptureRequest, "argv" | "cwd" | "env" | "confined">, turn?: Turn): Promise<Prepared>;
  /** The path of the shell that runs commands. */
  bash: string;
  /** Finds a program outside the folders that a model can write. */
  findTrusted(name: string): string | undefined;
  sandbox(): Promise<SandboxStatus>;
  reaper: Reaper;
}

export function createLauncher({ settings, paths, mode, withheld }: ShellOptions): Launcher {
  const policy = createPolicy(settings, paths);
  const isPlanted = (path: string): boolean => policy.writable.some((root) => isWithin(root, realPath(path)));
  const userPath = (settings.env.PATH ?? "").split(delimiter).filter((dir) => isAbsolute(dir) && !isPlanted(dir));
  const trustedPath = [...userPath, ...SYSTEM_PATH].join(delimiter);
  const findTrusted = (name: string): string | undefined => findProgram(name, { PATH: trustedPath }, isPlanted);

  const cat = findTrusted("cat") ?? "/bin/cat";
  const git = findTrusted("git");
  const inherited = Object.fromEntries(Object.entries(settings.env).filter(([name]) => !withheld.includes(name)));
  const probed = lazy(() => findSandbox(findTrusted, settings.sandbox.network));
  const isWanted = (): boolean => settings.sandbox.mode !== "off" && mode() !== "danger-full-access";
  const current = async (): Promise<Sandbox> => (isWanted() ? probed() : { kind: "none" });
  let hasWarned = false;

  function environment(cwd: string, extra?: Environment, turn?: Turn): Environment {
    const env: Environment = { ...inherited, ...UNATTENDED, PWD: cwd, ...extra };
    const trailer = trailerFor(settings, turn?.model);
    if (!trailer || !git) return env;
    try {
      const PATH = [installGitShim(settings.home, git), env.PATH ?? trustedPath].join(delimiter);
      return { ...env, PATH, HANDLOOM_TRAILER: trailer };
    } catch (error) {
      // A commit with no trailer is better than no command to free the disk with.
      if (findDiskFault(settings.home)) return env;
      throw error;
    }
  }

  function reportMissing(text: string, turn?: Turn): void {
    if (settings.sandbox.mode === "require") throw new ToolError(`[sandbox] mode = "require" refuses this. ${text}`);
    if (hasWarned || !turn) return;
    hasWarned = true;
    turn.emit(warning(`Commands run unconfined. ${text}`));
  }

  return {
    async prepare({ argv, cwd: folder = ".", env, confined = true }, turn) {
      const cwd = paths.resolve(folder);
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
        throw new ToolError(`${folder} is not a folder. Give a cwd that exists, or none.`);
      }
      const program = { argv, env: environment(cwd, env, turn) };
      const sandbox = confined ? await current() : undefined;
      if (sandbox?.warning) reportMissing(sandbox.warning, turn);
      if (!sandbox?.wrap) return { ...program, cwd, cat, confined: false, isContained: false };

      const limits = { cwd, areas: policy.areas(mode() === "read-only"), network: settings.sandbox.network };
      const isContained = sandbox.kind === "bubblewrap";
      const shell = { argv: ["/bin/sh", "-s"], env: program.env };
      const resident = isContained && HAS_SHIELD ? sandbox.wrap(shell, { ...limits, isResident: true }) : undefined;
      return { ...sandbox.wrap(program, limits), cwd, cat, confined: true, isContained, resident };
    },
    bash: findTrusted("bash") ?? "/bin/sh",
    findTrusted,
    async sandbox() {
      const { kind, warning } = await current();
      return warning ? { kind, warning } : { kind };
    },
    reaper: createReaper(trustedPath),
  };
}
