// What a git command would reach or change, asked of git before the command runs.

import { isWithin } from "../files/paths.js";
import { PROJECT_FILES } from "../files/protected.js";
import { approvalName, hostPortOf } from "../net/hosts.js";
import type { Checkout } from "../shell/analysis/git.js";
import type { Outward } from "../shell/analysis/outward.js";
import type { Shell } from "../shell/types.js";
import { gitIn } from "./git.js";

export interface RemoteHost {
  host: string;
  isSsh: boolean;
}

/** Undefined for a folder on this machine. */
export function hostOfRemote(url: string): RemoteHost | undefined {
  const [, scpHost] = /^(?:[^@/]+@)?([^@/:]+):(?!\/\/)/.exec(url) ?? [];
  if (scpHost) return { host: scpHost.toLowerCase(), isSsh: true };
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.hostname) return undefined;
  const isSsh = parsed.protocol.includes("ssh");
  return { host: approvalName({ ...hostPortOf(parsed), ...(isSsh && !parsed.port && { port: 22 }) }), isSsh };
}

/** With no name, the branch's own remote. */
export async function remoteUrls(
  shell: Shell,
  { name, cwd, isPush }: NonNullable<Outward["remote"]>,
): Promise<string[]> {
  const git = (...args: string[]): Promise<string> =>
    gitIn(shell, { cwd })(args).then(
      (text) => text.trim(),
      () => "",
    );
  const own = async (): Promise<string> => {
    const branch = await git("symbolic-ref", "--quiet", "HEAD");
    return (
      (branch && (await git("for-each-ref", `--format=%(${isPush ? "push" : "upstream"}:remotename)`, branch))) ||
      "origin"
    );
  };
  const remote = name ?? (await own());
  const isAddress = /[:/]|^\.+$/.test(remote);
  // Both apply the user's `insteadOf`.
  const urls = await (isAddress
    ? git("ls-remote", "--get-url", "--", remote)
    : git("remote", "get-url", ...(isPush ? ["--push", "--all"] : []), "--", remote));
  return urls ? urls.split("\n") : [remote];
}

/** The first of the project's protected files that a checkout would write. */
export async function settingsChangedBy(
  shell: Shell,
  { cwd, ranges }: Checkout,
  workspace: string[],
): Promise<string | undefined> {
  const root = workspace.find((folder) => isWithin(folder, cwd));
  if (!root) return undefined;
  const places = [...PROJECT_FILES, ".handloom", ":!.handloom/skills", ":!.handloom/agents"];
  for (const range of ranges.filter((each) => !each.startsWith("-"))) {
    const changed = await gitIn(shell, { cwd: root })([
      "diff",
      "--name-only",
      "--no-ext-diff",
      range,
      "--",
      ...places,
    ]).catch(() => "");
    if (changed) return changed.split("\n")[0];
  }
  return undefined;
}
