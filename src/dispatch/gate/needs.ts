// What a command needs beyond the sandbox that every command has.

import { hostOfRemote, remoteUrls, settingsChangedBy } from "../../host/git/remotes.js";
import type { Host } from "../../host/host.js";
import type { Analysis, Part } from "../../host/shell/analysis/analyse.js";
import type { Shell } from "../../host/shell/types.js";

/** They may stand beside an outward command that is approved for good, though they then have the logins too. */
const BESIDE = /^git (add|commit|tag)( |$)/;

export interface Needs {
  outward?: {
    what: string;
    hosts: string[];
    /** Its outward parts. Absent where other parts could use the logins, so that it asks each time. */
    commands?: string[];
  };
  /** The protected file that git would rewrite. */
  settingsFile?: string;
  /** What a pull brings is not known beforehand. It comes from the user's own remote. */
  onlyPulls?: boolean;
  /** Why there is no sandbox for a command that may write. */
  noSandbox?: string;
  isOffline?: boolean;
  /** It is a command that may write, and a sandbox holds it. */
  isSandboxed?: boolean;
}

export async function needsOf({ parts, readOnly, isOffline }: Analysis, { shell, settings }: Host): Promise<Needs> {
  if (readOnly) return { isOffline };
  const { kind, warning, isWaived } = await shell.sandbox();
  const others = (isOurs: (part: Part) => unknown): Part[] => parts.filter((part) => !isOurs(part) && !part.readOnly);
  const acts = (await Promise.all(parts.map((part) => (part.outward ? actOf(part, parts, shell) : [])))).flat();
  const hosts = [...new Set(acts.flatMap((act) => act.hosts))];
  const isAlone = others((part) => acts.some((act) => act.part === part) || BESIDE.test(part.text)).length === 0;

  const checkouts = kind === "none" ? [] : parts.flatMap(({ checkout }) => checkout ?? []);
  const files = await Promise.all(checkouts.map((checkout) => settingsChangedBy(shell, checkout, settings.workspace)));
  return {
    outward: acts[0] && {
      what: acts[0].what,
      hosts,
      commands: isAlone ? acts.map(({ part }) => part.text) : undefined,
    },
    settingsFile: files.find(Boolean),
    onlyPulls:
      checkouts.length > 0 &&
      others(({ text }) => /^git pull( --[a-z-]+)*( origin( \w[\w/.-]*)?)?$/.test(text)).length === 0,
    noSandbox: isWaived || settings.sandbox.mode === "require" ? undefined : warning,
    isOffline,
    isSandboxed: kind !== "none",
  };
}

async function actOf(
  part: Part,
  parts: Part[],
  shell: Shell,
): Promise<{ part: Part; what: string; hosts: string[] }[]> {
  const { what = "", hosts = [], remote } = part.outward ?? {};
  if (!remote) return [{ part, what, hosts }];
  // The same command may first add the remote, or clone it.
  const added = parts.flatMap(({ argv }) =>
    /^git (remote|clone)$/.test(argv.slice(0, 2).join(" ")) ? argv.slice(2) : [],
  );
  const urls = [...(await remoteUrls(shell, remote)), ...added];
  const reached = urls.flatMap((url) => hostOfRemote(url) ?? []).filter(({ isSsh }) => isSsh || remote.isPush);
  return reached.length > 0 ? [{ part, what, hosts: reached.map(({ host }) => host) }] : [];
}
