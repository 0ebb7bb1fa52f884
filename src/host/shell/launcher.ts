import { statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { type CommandGrant, ToolError, type Turn } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";
import { findDiskFault } from "../disk.js";
import { installGitShim, trailerFor } from "../git/trailer.js";
import type { Program } from "../processes/companion.js";
import { createPrograms, type Programs } from "../processes/programs.js";
import { createReaper, type Reaper } from "../processes/reaper.js";
import { type Confiner, createConfiner, type Enclosure } from "./sandbox/confiner.js";
import type { CaptureRequest, ConfinedProgram, ShellOptions } from "./types.js";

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

const ERRAND: CommandGrant = { isOffline: true };

/** A command, and the ways to start it. */
export interface Launch {
  argv: string[];
  cwd: string;
  /** On top of the variables that every command has. An undefined value removes one. */
  env: Environment;
  stdin?: string;
  /** Its stdin is a named pipe beside its logs, which any process can type into. */
  takesKeys?: boolean;
  /** Absent if it is not confined. */
  enclosure?: Enclosure;
  /** As a process of its own, inside a sandbox of its own if it is confined. */
  alone(): ConfinedProgram;
  /** On Linux, for a confined command: its sandbox around a shell that reads commands from stdin. */
  resident?(isShielded: boolean): Program;
}

/** Decides what a command runs with: its program, its folder, its environment and its sandbox. */
export interface Launcher {
  prepare(request: Pick<CaptureRequest, "argv" | "cwd" | "env" | "stdin" | "grant">, turn?: Turn): Promise<Launch>;
  /** The path of the shell that runs commands. */
  bash: string;
  programs: Programs;
  confiner: Confiner;
  reaper: Reaper;
}

export function createLauncher(options: ShellOptions): Launcher {
  const { settings, paths, withheld } = options;
  const programs = createPrograms(settings);
  const [git, bash] = [programs.findBasic("git"), programs.findBasic("bash")];
  const inherited = Object.entries(settings.env).filter(([name]) => !withheld.includes(name));
  const common: Environment = { ...Object.fromEntries(inherited), ...UNATTENDED };
  const confiner = createConfiner(options, programs);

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
    if (name === "bash" && bash) return bash;
    const path = name === "git" && shims ? join(shims, name) : isAbsolute(name) ? name : programs.findBasic(name);
    if (!path) throw new ToolError(`${name} is not installed.`);
    return path;
  }

  return {
    async prepare({ argv: [name = "", ...args], cwd: folder = ".", env: added = {}, stdin, grant = ERRAND }, turn) {
      const cwd = paths.resolve(folder);
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
        throw new ToolError(`${folder} is not a folder. Give a cwd that exists, or none.`);
      }
      const trailer = trailerFor(settings, turn?.model);
      const shims = trailer && shimFolder();
      const PATH = [shims, added.PATH ?? common.PATH ?? programs.path()].join(delimiter);
      const env = shims ? { ...added, PATH, HANDLOOM_TRAILER: trailer } : added;
      const command = { argv: [programOf(name, shims), ...args], cwd, env, stdin };
      const enclosure = await confiner.enclose(grant, turn);
      const base = { ...common, ...enclosure?.env };
      const plain = (): Program => ({ argv: command.argv, env: { ...base, PWD: cwd, ...env } });
      if (!enclosure) return { ...command, alone: () => ({ ...plain(), newArgv: () => undefined }) };

      const alone = (): ConfinedProgram => {
        const program = enclosure.wrap(plain(), { cwd });
        let last = program.argv;
        function newArgv(): string[] | undefined {
          const old = last;
          last = alone().argv;
          return last.join("\0") === old.join("\0") ? undefined : last;
        }
        return { ...program, newArgv };
      };

      const resident = (isShielded: boolean): Program =>
        enclosure.wrap({ argv: ["/bin/sh", "-s"], env: base }, { cwd: "/", resident: { isShielded } });
      return {
        ...command,
        enclosure,
        alone,
        ...(enclosure.canStay && { resident }),
      };
    },
    bash: bash ?? "/bin/sh",
    programs,

    confiner,
    reaper: createReaper(programs.path()),
  };
}
