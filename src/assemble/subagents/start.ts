import { createAgent } from "../../agent/agent.js";
import { openConversation } from "../../agent/conversation.js";
import { baseInstructions } from "../../agent/instructions.js";
import type { TurnEnd } from "../../core/event.js";
import type { Feature } from "../../core/feature.js";
import type { AgentDefinition, Assignment, Subagent } from "../../core/subagent.js";
import type { Tool } from "../../core/tool.js";
import { createWorktrees } from "../../host/git/worktrees.js";
import { providerKeyNames } from "../../models/backends.js";
import { createRoster, type Roster } from "../../services/agents/roster.js";
import type { Runtime } from "../types.js";
import { openIsolated } from "./isolated.js";
import { openMind } from "./mind.js";
import { grantedBy, restrict, revealListed } from "./tools.js";

const MAX_DEPTH = 2;
const DELEGATING = ["delegate", "pathfinder"];
/** These act on the whole session's work. */
const MAIN_AGENT_ONLY = ["tasks", "snapshots"];
/** The other features' instructions speak of things that only the main agent has. */
const NEED_A_LIST = ["delegate", "load_skill"];
const ROLE = "Another agent has handed you this task, and sees only your last message: put your whole result in it.";

/** What an agent may do, which also bounds those that it starts. */
interface Standing {
  depth: number;
  allows(tool: Tool): boolean;
}

const MAIN_AGENT: Standing = { depth: 0, allows: () => true };

export function openRoster(main: Runtime): Roster {
  const { settings, mode, secrets, store } = main.host;
  const standings = new Map<string, Standing>();

  function standingOf({ agent, parent, worktree }: Assignment, { registry }: Runtime): Standing {
    const above = standings.get(parent.session) ?? MAIN_AGENT;
    const depth = above.depth + 1;
    const withheld = depth < MAX_DEPTH && !worktree ? MAIN_AGENT_ONLY : [...MAIN_AGENT_ONLY, ...DELEGATING];
    const isGranted = grantedBy(agent, registry);
    return { depth, allows: (tool) => !withheld.includes(tool.name) && above.allows(tool) && isGranted(tool) };
  }

  async function start(assignment: Assignment): Promise<Subagent> {
    const { agent, prompt, parent, callId, turn, worktree } = assignment;
    const opened: { close(): Promise<void> }[] = [];
    async function close(): Promise<void> {
      standings.delete(turn.session);
      await Promise.allSettled(opened.map((each) => each.close()));
    }

    try {
      const mind = await openMind(agent, settings, parent, turn);
      opened.push(mind);
      turn.model = mind.model;
      const runtime = worktree ? await openIsolated(main, worktree, turn) : main;
      if (worktree) opened.push(runtime);

      const standing = standingOf(assignment, runtime);
      standings.set(turn.session, standing);
      turn.allows = standing.allows;
      revealListed(agent, runtime.registry, turn);
      // A call made with no model has no saved session that could show this one.
      const storage = parent.model && {
        sessions: store.sessions,
        secrets,
        workspace: settings.cwd,
        parent: { session: parent.session, call: callId },
      };
      const loop = createAgent({
        conversation: await openConversation(turn.session, storage),
        dispatcher: restrict(runtime, standing.allows, secrets),
        features: [warnOfLastStep(agent.steps)],
        system: await systemFor(agent, runtime, standing),
        maxRounds: agent.steps,
        log: main.host.log,
      });
      const ended = loop.run({ text: prompt }, mind, turn).then((end) => {
        parent.spend?.(end.usage);
        return reworded(end, agent);
      });
      return { steer: loop.steer, ended: ended.finally(close) };
    } catch (error) {
      await close();
      throw error;
    }
  }

  return createRoster(main.host, createWorktrees({ settings, mode, withheld: providerKeyNames(settings) }), start);
}

async function systemFor(agent: AgentDefinition, { host, features }: Runtime, { allows }: Standing): Promise<string> {
  const usable = features.filter(({ tools = [] }) =>
    tools.some((tool) => NEED_A_LIST.includes(tool.name) && allows(tool)),
  );
  const sections = await Promise.all([baseInstructions(host), ...usable.map((feature) => feature.instructions?.())]);
  return [...sections, ROLE, agent.prompt].filter(Boolean).join("\n\n");
}

/** Without this, a subagent that runs out of steps would hand in nothing for all its work. */
function warnOfLastStep(steps: number): Feature {
  let step = 0;
  return {
    async remind(_turn, { prompt, isFresh }) {
      const isAfterCompaction = isFresh && prompt === undefined;
      if (!isAfterCompaction) step++;
      return step === steps
        ? "This is your last step. Call no tool: report what you have, and what is left."
        : undefined;
    },
  };
}

/** The loop's own advice is meant for a user at a prompt. */
function reworded(end: TurnEnd, { steps }: AgentDefinition): TurnEnd {
  if (end.stop_reason === "max_rounds")
    return { ...end, error: `It used all its ${steps} steps. Give it a smaller task.` };
  return end.stop_reason === "cancelled" ? { ...end, error: undefined } : end;
}
