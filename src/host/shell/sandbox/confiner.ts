// Puts a command's sandbox together: its areas, its network, and the variables that point its programs at both.

import {
  attempt,
  type CommandGrant,
  changesNothing,
  lazy,
  messageOf,
  PermissionError,
  ToolError,
  type Turn,
  warning,
} from "../../../core/index.js";
import type { Environment } from "../../../settings/settings.js";
import type { Program } from "../../processes/companion.js";
import type { Programs } from "../../processes/programs.js";
import { proxyVariables, sshSettings } from "../network/environment.js";
import { createPrivateNetwork, type PrivateNetwork } from "../network/network.js";
import { createQuestions, type Questions } from "../network/questions.js";
import type { ShellOptions } from "../types.js";
import type { Confinement } from "./areas.js";
import { buildScratch } from "./build-scratch.js";
import { cacheMounts, cacheVariables, linkInstalled } from "./caches.js";
import { moveAside } from "./created.js";
import { createPolicy } from "./policy.js";
import { findSandbox, type Sandbox, type SandboxStatus } from "./sandbox.js";
import { socketPlaces } from "./sockets.js";

export const HOW_TO_GO_WITHOUT = 'To run commands without one, set [sandbox] mode = "off".';

export interface Enclosure {
  /** The areas are read from the disk each time. */
  wrap(program: Program, place: Pick<Confinement, "cwd" | "resident">): Program;
  env: Environment;
  canStay: boolean;
  isOffline: boolean;
  /** The protected paths that the command must not create. */
  absent: string[];
  /** Moves aside those that it has, and gives a sentence for each. */
  sweep(): string[];
}

export interface Confiner {
  /** Undefined where the command runs with no sandbox. Rejects if it may not. */
  enclose(grant: CommandGrant, turn?: Turn): Promise<Enclosure | undefined>;
  prepare(grant: CommandGrant, turn: Turn): Promise<void>;
  status(): Promise<SandboxStatus>;
  waive(): void;
  network: PrivateNetwork;
  questions: Questions;
}

export function createConfiner(
  { settings, paths, mode, network: rules, guarded }: ShellOptions,
  programs: Programs,
): Confiner {
  const policy = createPolicy(settings, paths, guarded);
  const questions = createQuestions(settings, rules);
  const network = createPrivateNetwork(settings, programs, questions, rules);
  const probed = lazy(() => findSandbox(programs.findBasic, settings.sandbox.network === true));
  const isWanted = (): boolean => settings.sandbox.mode !== "off" && mode() !== "danger-full-access";
  const current = async (): Promise<Sandbox> => (isWanted() ? probed() : { kind: "none" });
  const caches = cacheVariables(settings);
  // On a full disk there are no such files, and a command must still be able to free it.
  const linked = lazy(() => attempt(() => linkInstalled(settings)) ?? true);
  const ssh = lazy(() => attempt(() => sshSettings(settings.home, programs.findBasic("bash") ?? "bash")));
  let [isWaived, hasWarned] = [false, false];

  async function networkFor({ isOffline }: CommandGrant, turn?: Turn): Promise<Confinement["network"]> {
    if (settings.sandbox.network !== "ask") return settings.sandbox.network;
    if (turn?.isDirect) return true;
    // Making the network takes a moment, and staying in it lets one sandbox serve every command.
    if (isOffline) return network.current() ?? false;
    return network.enter().catch((error) => {
      if (!hasWarned) turn?.emit(warning(messageOf(error)));
      hasWarned ||= turn !== undefined;
      return false;
    });
  }

  function refuseWithout(fault: string, { isOffline }: CommandGrant): void {
    if (settings.sandbox.mode === "require") throw new ToolError(`[sandbox] mode = "require" refuses this. ${fault}`);
    if (!isOffline && !isWaived)
      throw new PermissionError(`this may run the project's code. ${fault} ${HOW_TO_GO_WITHOUT}`);
  }

  return {
    async enclose(grant, turn) {
      if (grant.isUnconfined) return undefined;
      const { kind, wrap, warning: fault } = await current();
      if (fault) refuseWithout(fault, grant);
      if (!wrap) return undefined;

      if (!grant.isOffline) linked();
      const way = await networkFor(grant, turn);
      const { command = "", mounts = [] } = (typeof way === "object" && ssh()) || {};
      const leeway = { ...grant, isDirect: turn?.isDirect, isReadOnly: changesNothing(mode()) };
      const scratch = mode() === "plan" ? attempt(() => buildScratch(settings, kind === "bubblewrap")) : undefined;
      const sockets = kind === "sandbox-exec" ? socketPlaces(settings, grant.hasLogins) : [];
      const absent = grant.changesSettings ? [] : policy.absent();
      return {
        wrap: (program, place) =>
          wrap(program, {
            ...place,
            areas: [
              ...policy.areas(leeway),
              ...mounts,
              ...(scratch?.areas ?? []),
              ...(attempt(() => cacheMounts(settings)) ?? []),
            ],
            network: way,
            sockets,
          }),
        env: {
          ...caches,
          ...scratch?.env,
          ...(typeof way === "object" && proxyVariables(way.proxyPort, settings.env, command)),
        },
        canStay: kind === "bubblewrap",
        isOffline: !way,
        absent,
        sweep: () => moveAside(absent, paths),
      };
    },
    async prepare(grant, turn) {
      if (!network.current() && !grant.isUnconfined && (await current()).wrap) await networkFor(grant, turn);
    },
    async status() {
      const { kind, warning } = await current();
      return warning ? { kind, warning, isWaived } : { kind };
    },
    waive() {
      isWaived = true;
    },
    network,
    questions,
  };
}
