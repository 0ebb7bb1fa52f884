import { lazy, warning } from "../../core/index.js";
import { listing } from "../../host/files/prompt-files.js";
import type { Feature } from "../feature.js";
import { findAgents } from "./definitions.js";
import { announce } from "./task-files.js";
import { delegate, pathfinder, tasks } from "./tools.js";

export const subagents: Feature = async (context) => {
  const { host, warn } = context;
  const { items, faults } = await findAgents(host);
  for (const fault of faults) warn(fault);
  const roster = lazy(async () => (await import("./start.js")).openRoster(context));
  const hasOpenTasks = async (): Promise<boolean> =>
    (await roster.made)?.list().some(({ state, worktree }) => state === "running" || worktree) ?? false;

  return {
    tools: [pathfinder(roster), delegate(host, roster, items.length > 0), tasks(roster, hasOpenTasks)],
    instructions({ has }) {
      return items.length > 0 && has("delegate") ? `Agents for delegate:\n${listing(items)}` : undefined;
    },
    async remind({ session }) {
      const ended = (await roster.made)?.news(session) ?? [];
      return ended.map(announce).join("\n\n");
    },
    async afterTurn({ session, ask, emit }) {
      // With nobody there, this turn may well be the last.
      const unfinished = ask ? [] : ((await roster.made)?.runningFor(session) ?? []);
      for (const id of unfinished) emit(warning(`Task ${id} still runs, and is cancelled if Handloom exits first.`));
    },
    close: async () => (await roster.made)?.close(),
  };
};
