import { statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { lazy, ToolError, type Turn, warning } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";
import { findDiskFault } from "../disk.js";
import { installGitShim, trailerFor } from "../git/trailer.js";
import type { Program } from "../processes/companion.js";
import { createPrograms, type Programs } from "../processes/programs.js";
import { createReaper, type Reaper } from "../processes/reaper.js";
import { createPolicy } from "./sandbox/policy.js";
import { findSandbox, type Sandbox } from "./sandbox/sandbox.js";
import type { CaptureRequest, SandboxStatus, ShellOptions } from "./types.js";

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

/** A command, and the ways to start it. */
export interface Launch {
  argv: string[];
  cwd: string;
  /** On top of the variables that every command has. An undefined value removes one. */
  env: Environment;
  stdin?: string;
  confined: boolean;
  /** As a process of its own, inside a sandbox of its own if it is confined. */
  alone(): Program;
  /** On Linux, for a confined command: its sandbox around a shell that reads commands from stdin. */
  resident?(isShielded: boolean): Program;
}

/** Decides what a command runs with: its program, its folder, its environment and its sandbox. */
export interface Launcher {
  prepare(request: Pick<CaptureRequest, "argv" | "cwd" | "env" | "stdin" | "confined">, turn?: Turn): Promise<Launch>;
  /** The path of the shell that runs commands. */
  bash: string;
  programs: Programs;
  sandbox(): Promise<SandboxStatus>;
  reaper: Reaper;
}

export function createLauncher({ settings, paths, mode, withheld }: ShellOptions): Launcher {
  const policy = createPolicy(settings, paths);
  const programs = createPrograms(settings);
  const git = programs.findBasic("git");
  const inherited = Object.entries(settings.env).filter(([name]) => !withheld.includes(name));
  const common: Environment = { ...Object.fromEntries(inherited), ...UNATTENDED };
  const probed = lazy(() => findSandbox(programs.findBasic, settings.sandbox.network));
  const isWanted = (): boolean => settings.sandbox.mode !== "off" && mode() !== "danger-full-access";
  const current = async (): Promise<Sandbox> => (isWanted() ? probed() : { kind: "none" });
  let hasWarned = false;

  /** The folder whose `git` adds the trailer to commits. */
  function shimFolder(): string | undefined {
    try {
      return git && installGitShim(settings.home, git);
    } catch (error) {
      // A commit with no trailer is better than no command to free the disk with.
      if (findDiskFault(settings.home)) return undefined;
      throw error;
    }
  }

  function programOf(name: string, shims?: string): string {
    const path = name === "git" && shims ? join(shims, name) : isAbsolute(name) ? name : programs.findBasic(name);
    if (!path) throw new ToolError(`${name} is not installed.`);
    return path;
  }

  function reportMissing(text: string, turn?: Turn): void {
    if (settings.sandbox.mode === "require") throw new ToolError(`[sandbox] mode = "require" refuses this. ${text}`);
    if (hasWarned || !turn) return;
    hasWarned = true;
    turn.emit(warning(`Commands run unconfined. ${text}`));
  }

  return {
    async prepare({ argv: [name = "", ...args], cwd: folder = ".", env: added = {}, stdin, confined = true }, turn) {
      const cwd = paths.resolve(folder);
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
        throw new ToolError(`${folder} is not a folder. Give a cwd that exists, or none.`);
      }
      const trailer = trailerFor(settings, turn?.model);
      const shims = trailer && shimFolder();
      const PATH = [shims, added.PATH ?? common.PATH ?? programs.path()].join(delimiter);
      const env = shims ? { ...added, PATH, HANDLOOM_TRAILER: trailer } : added;
      const command = { argv: [programOf(name, shims), ...args], cwd, env, stdin };
      const plain = (): Program => ({ argv: command.argv, env: { ...common, PWD: cwd, ...env } });

      const { kind, wrap, warning }: Sandbox = confined ? await current() : { kind: "none" };
      if (warning) reportMissing(warning, turn);
      if (!wrap) return { ...command, confined: false, alone: plain };
      const limits = { cwd, areas: policy.areas(mode() === "read-only"), network: settings.sandbox.network };
      const resident = (isShielded: boolean): Program =>
        wrap({ argv: ["/bin/sh", "-s"], env: common }, { ...limits, cwd: "/", resident: { isShielded } });
      return {
        ...command,
        confined: true,
        alone: () => wrap(plain(), limits),
        ...(kind === "bubblewrap" && { resident }),
      };
    },

    bash: programs.findBasic("bash") ?? "/bin/sh",
    programs,

    async sandbox() {
      const { kind, warning } = await current();
      return warning ? { kind, warning } : { kind };
    },

    reaper: createReaper(programs.path()),
  };
}
