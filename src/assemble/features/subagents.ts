import { lazy } from "../../core/lazy.js";
import { findAgents } from "../../services/agents/definitions.js";
import { announce } from "../../services/agents/describe.js";
import { listing } from "../../services/agents/documents.js";
import { delegate } from "../../tools/agents/delegate.js";
import { pathfinder } from "../../tools/agents/pathfinder.js";
import { tasks } from "../../tools/agents/tasks.js";
import type { FeatureMaker } from "../types.js";

export const subagents: FeatureMaker = async (runtime) => {
  const { host, dispatcher } = runtime;
  const { items, faults } = await findAgents(host);
  host.settings.warnings.push(...faults);
  const roster = lazy(async () => (await import("../subagents/start.js")).openRoster(runtime));
  const hasOpenTasks = async (): Promise<boolean> =>
    (await roster.made)?.list().some(({ state, worktree }) => state === "running" || worktree) ?? false;

  return {
    tools: [pathfinder(roster), delegate(host, roster, items.length > 0), tasks(roster, hasOpenTasks)],
    async instructions() {
      return items.length > 0 && dispatcher.has("delegate") ? `Agents for delegate:\n${listing(items)}` : undefined;
    },
    async remind({ session }) {
      const ended = (await roster.made)?.news(session) ?? [];
      return ended.map(announce).join("\n\n");
    },
    close: async () => (await roster.made)?.close(),
  };
};
