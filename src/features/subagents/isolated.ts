import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Turn } from "../../core/index.js";
import { isWithin, quoteGlob } from "../../host/files/paths.js";
import type { Worktree } from "../../host/git/worktree-git.js";
import type { Host } from "../../host/host.js";
import type { FeatureContext, Lifecycle } from "../feature.js";

type Rule = Host["settings"]["rules"][number];

/** A runtime with the main one's settings and mode, whose whole workspace is the worktree. */
export async function openIsolated(
  main: FeatureContext,
  worktree: Worktree,
  turn: Turn,
): Promise<FeatureContext & Lifecycle> {
  const { settings } = main.host;
  const cwd = join(worktree.top, relative(worktree.origin, settings.cwd));
  // Git checks out no folder that is empty or ignored.
  mkdirSync(cwd, { recursive: true });
  const runtime = await main.fork({
    ...settings,
    cwd,
    origins: settings.workspace,
    workspace: [...new Set([cwd, worktree.top])],
    rules: [...settings.rules, ...settings.rules.flatMap((rule) => forBothCheckouts(rule, worktree, main.host))],
  });
  await runtime.start(turn.emit);

  async function close(): Promise<void> {
    const { jobs } = runtime.host.shell;
    // No later session would work in this folder, and so none could see or end its jobs.
    for (const { id, state } of await jobs.list()) if (state === "running") await jobs.kill(id);
    await runtime.close();
  }
  return { ...runtime, close };
}

/** In the worktree, a relative pattern would no longer cover the original, nor an absolute one the copy. */
function forBothCheckouts(rule: Rule, { origin, top }: Worktree, { settings, paths }: Host): Rule[] {
  const { pattern = "*", verdict } = rule;
  if (verdict === "allow" || pattern === "*") return [];
  const glob = /\/./.test(pattern) ? pattern : `**/${pattern}`;
  return settings.workspace.flatMap((root) => {
    const original = paths.resolve(glob, root);
    const folder = [origin, root].find((each) => isWithin(each, original)) ?? "/";
    const checkouts = folder === origin ? [origin, top] : [folder];
    return checkouts.map((each) => ({ ...rule, pattern: join(quoteGlob(each), relative(folder, original)) }));
  });
}
