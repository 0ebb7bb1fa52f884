import { createTurnRunner } from "../../agent/agent.js";
import { describeSpent } from "../../agent/budget.js";
import { openConversation } from "../../agent/conversation.js";
import { baseInstructions } from "../../agent/instructions.js";
import { TOOL_CALL, type Tool, type Turn, type TurnEnd, type TurnHandlers, warning } from "../../core/index.js";
import { means, type Registry } from "../../dispatch/registry.js";
import type { FeatureContext } from "../feature.js";
import type { AgentDefinition, Assignment, Subagent } from "./definitions.js";
import { openIsolated } from "./isolated.js";
import { openSubagentModel } from "./model.js";
import { createRoster, type Roster } from "./roster.js";

const MAX_DEPTH = 2;
const ROLE = "Another agent has handed you this task, and sees only your last message: put your whole result in it.";

/** What an agent may do, which also bounds those that it starts. */
interface Allowance {
  depth: number;
  allows(tool: Tool): boolean;
}

const MAIN_AGENT: Allowance = { depth: 0, allows: () => true };

export function openRoster(main: FeatureContext): Roster {
  const { settings, secrets, store } = main.host;
  const allowances = new Map<string, Allowance>();

  function allowanceOf({ agent, parent, worktree }: Assignment, { registry }: FeatureContext): Allowance {
    const above = allowances.get(parent.session) ?? MAIN_AGENT;
    const depth = above.depth + 1;
    const mayDelegate = depth < MAX_DEPTH && !worktree;
    const isWithheld = ({ annotations = {} }: Tool): boolean =>
      Boolean(annotations.mainAgentOnly || (annotations.delegates && !mayDelegate));
    const isGranted = grantedBy(agent, registry);
    return { depth, allows: (tool) => !isWithheld(tool) && above.allows(tool) && isGranted(tool) };
  }

  async function start(assignment: Assignment): Promise<Subagent> {
    const { agent, prompt, parent, callId, turn, worktree } = assignment;
    const opened: { close(): Promise<void> }[] = [];
    async function close(): Promise<void> {
      allowances.delete(turn.session);
      await Promise.allSettled(opened.map((each) => each.close()));
    }

    try {
      const setup = await openSubagentModel(agent, settings, parent, turn);
      opened.push(setup);
      turn.model = setup.model;
      const isolated = worktree && (await openIsolated(main, worktree, turn));
      if (isolated) opened.push(isolated);
      const runtime = isolated ?? main;

      const allowance = allowanceOf(assignment, runtime);
      allowances.set(turn.session, allowance);
      turn.allows = allowance.allows;
      turn.whyWithheld = ({ annotations }) =>
        annotations?.delegates && allowance.depth >= MAX_DEPTH ? `subagents may be ${MAX_DEPTH} deep` : undefined;
      warnOfIgnoredFields(agent, runtime.registry, turn);
      // A call made with no model has no saved session that could show this one.
      const storage = parent.model && {
        sessions: store.sessions,
        secrets,
        workspace: settings.cwd,
        parent: { session: parent.session, call: callId },
      };
      const loop = createTurnRunner({
        conversation: await openConversation(turn.session, storage),
        dispatcher: runtime.dispatcher,
        handlers: [
          ...runtime.features.flatMap(({ remindsSubagents, remind }) => (remindsSubagents ? { remind } : [])),
          warnOfLastStep(agent.steps),
        ],
        sections: await systemFor(agent, runtime, turn),
        maxRounds: agent.steps,
        host: runtime.host,
      });
      const ended = loop.run({ text: prompt }, setup, turn).then((end) => reworded(end, agent, turn));
      return { steer: loop.steer, ended: ended.finally(close) };
    } catch (error) {
      await close();
      throw error;
    }
  }

  return createRoster(main.host, start);
}

async function systemFor(
  agent: AgentDefinition,
  { host, registry, instructions }: FeatureContext,
  turn: Turn,
): Promise<string[]> {
  const has = (name: string): boolean => registry.list(turn).some((tool) => tool.name === name);
  const sections = [...(await baseInstructions(host)), ...(await instructions({ isSubagent: true, has }))];
  return [...sections, ROLE, agent.prompt].filter(Boolean);
}

/** Without this, a subagent that runs out of steps would hand in nothing for all its work. */
function warnOfLastStep(steps: number): TurnHandlers {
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
function reworded(end: TurnEnd, { steps }: AgentDefinition, turn: Turn): TurnEnd {
  if (end.stop_reason === "max_rounds")
    return { ...end, error: `It used all its ${steps} steps. Give it a smaller task.` };
  if (end.stop_reason === "budget") return { ...end, error: describeSpent(turn) };
  return end.stop_reason === "cancelled" ? { ...end, error: undefined } : end;
}

/** Which tools an agent's own definition gives it. */
function grantedBy(agent: AgentDefinition, registry: Registry): (tool: Tool) => boolean {
  // A limit such as `Bash(git log:*)` is not understood, so it grants nothing and forbids the whole tool.
  const forbidden = (agent.disallowedTools ?? []).map((name) => name.replace(/\(.*/s, ""));
  const isNamed = (names: string[], tool: Tool): boolean => names.some((name) => means(name, tool));
  return (tool) => {
    if (isNamed(forbidden, tool)) return false;
    const isReading =
      ["tool_search", TOOL_CALL].includes(tool.name) || (tool.clearance === "read" && !tool.annotations?.delegates);
    if (agent.onlyReads && !isReading) return false;
    const lead = tool.comesWith ? registry.find(tool.comesWith)?.tool : undefined;
    return !agent.tools || isNamed(agent.tools, tool) || (lead !== undefined && isNamed(agent.tools, lead));
  };
}

function warnOfIgnoredFields(
  { name: agent, tools = [], ignoredKeys }: AgentDefinition,
  registry: Registry,
  turn: Turn,
): void {
  if (ignoredKeys)
    turn.emit(warning(`The agent ${agent} runs with your settings, without its file's ${ignoredKeys.join(", ")}.`));
  for (const name of tools.filter((each) => each !== "*")) {
    if (!registry.list().some((tool) => means(name, tool)))
      turn.emit(warning(`The agent ${agent} lists ${name}, which is not a tool here.`));
  }
}
