import { join } from "node:path";
import type { Arguments, FileDiff, Tool, ToolOutput } from "../../core/index.js";
import { defineTool, didYouMean, nameSome, objectOf, ToolError } from "../../core/index.js";
import { named } from "../../host/files/prompt-files.js";
import type { Host } from "../../host/host.js";
import { type AgentDefinition, findAgents, GENERAL } from "./definitions.js";
import type { Roster } from "./roster.js";
import { describeWork, headline, report, type Task } from "./task-files.js";

const MAX_NAMED = 50;

const PATHFINDER: AgentDefinition = {
  name: "pathfinder",
  description: "",
  prompt:
    "You can only look. Find what the question asks for, then give a dense summary: the facts, each with its file " +
    "and line or its address, and what you could not find.",
  steps: 16,
  onlyReads: true,
};

export const pathfinder = (roster: () => Promise<Roster>): Tool =>
  defineTool({
    name: "pathfinder",
    description: "Have a read-only subagent explore and research a question. Only its summary enters your context.",
    parameters: { type: "object", properties: { query: { type: "string", minLength: 1 } }, required: ["query"] },
    aliases: ["explore", "research"],
    synonyms: { query: ["question", "task", "prompt"] },
    clearance: "read",
    annotations: { waits: true, parallel: true, delegates: true },
    run: async ({ query }, call) => report(await (await roster()).delegate(PATHFINDER, query, call)),
  });

export const delegate = (host: Host, roster: () => Promise<Roster>, hasAgents: boolean): Tool =>
  defineTool({
    name: "delegate",
    description: "Hand a task to a subagent, which knows only what you write. Adjacent calls run together.",
    parameters: objectOf(["task"], {
      agent: { type: "string", description: "A listed agent; else a general one" },
      task: { type: "string", minLength: 1 },
      background: { type: "boolean" },
      isolate: { type: "boolean", description: "Work in a git worktree, to merge later" },
    }),
    aliases: ["task", "agent", "subagent", "spawn_agent"],
    variants: { task_create: (args) => ({ background: true, ...args }) },
    unlisted: ["description"],
    synonyms: {
      agent: ["subagent_type", "agent_name", "name"],
      task: ["prompt", "instructions", "message"],
      background: ["run_in_background"],
    },
    clearance: "exec",
    // Each call of the subagent is watched on its own.
    annotations: { waits: true, parallel: true, unwatched: true, delegates: true, forPlanning: true },
    advertised: hasAgents,

    async run({ agent: name, task, background, isolate }, call) {
      const found = name ? await findAgent(host, name) : GENERAL;
      // While nothing can be changed there is nothing to isolate, and a worktree would itself be a change.
      const agent = { ...found, isolate: host.mode() !== "plan" && (found.isolate || isolate) };
      const started = await (await roster()).delegate(agent, task, call, background);
      const output = report(started);
      if (started.state !== "running" || call.turn.ask) return output;
      return { ...output, text: `${output.text} Do so before you give your answer, or its work may be lost.` };
    },
  });

/** The files are read again, so that an agent works as soon as it is written. */
async function findAgent(host: Host, name: string): Promise<AgentDefinition> {
  const { items, faults } = await findAgents(host);
  const agents = [...items, GENERAL];
  const agent = named(agents, name) ?? named(agents, name.replace(/-purpose$/, ""));
  if (agent) return agent;
  const names = agents.map((each) => each.name);
  const guess = names.length > MAX_NAMED ? didYouMean(name, names) : "";
  const nextStep = guess || ` Use one of: ${nameSome(names, MAX_NAMED)}.`;
  throw new ToolError([`There is no agent named ${name}.${nextStep}`, ...faults].join("\n"));
}

/** For kdeps' names, whose ids are written as `task-1`. */
function withAction(action: string): (args: Arguments) => Arguments {
  return ({ id, ...args }) => ({ ...args, action, id: typeof id === "string" ? id.replace(/^task-/i, "") : id });
}

export const tasks = (roster: () => Promise<Roster>, isUseful: () => Promise<boolean>): Tool =>
  defineTool({
    name: "tasks",
    description: "Manage delegated tasks. send steers a running one; merge applies an isolated one's changes.",
    parameters: objectOf([], {
      action: { type: "string", enum: ["list", "read", "wait", "cancel", "send", "merge"] },
      id: { type: "integer" },
      text: { type: "string" },
    }),
    variants: {
      task_list: withAction("list"),
      task_get: withAction("read"),
      task_stop: withAction("cancel"),
      // A task here is a running agent, which completes by itself.
      task_complete: withAction("wait"),
      task_append_output: withAction("send"),
    },
    synonyms: { id: ["task_id", "task"], text: ["message"] },
    clearance: "write",
    clearanceFor: ({ action }) => (action === "send" || action === "merge" ? "write" : "read"),
    async access({ action, id }) {
      if (action !== "merge" || id === undefined) return {};
      const { worktree, files = [] } = (await roster()).read(id);
      return { writes: worktree && files.map((name) => join(worktree.origin, name)) };
    },
    annotations: { waits: true, unwatched: true, mainAgentOnly: true },
    advertised: isUseful,

    async run({ id, action = id === undefined ? "list" : "read", text }, call) {
      const all = await roster();
      if (action === "list") return all.list().map(listed).join("\n") || "Nothing has been delegated here.";
      if (id === undefined) throw new ToolError(`Give the id of the task to ${action}.`);
      switch (action) {
        case "read":
          return { ...report(all.read(id)), ok: true };
        case "wait":
          return report(await all.wait(id, call));
        case "cancel":
          return { ...report(await all.cancel(id)), ok: true };
        case "merge":
          return merged(await all.merge(id, call));
        case "send":
          if (!text) throw new ToolError("Give the text to send.");
          await all.send(id, text);
          return `Task ${id} gets it before its next step.`;
      }
    },
  });

function listed(task: Task): string {
  const isUnmerged = task.worktree && task.files?.length !== 0 && !["running", "merged"].includes(task.state);
  return `${headline(task)}${isUnmerged ? ", not merged" : ""}. ${task.title}`;
}

function merged({ task, diffs }: { task: Task; diffs: FileDiff[] }): ToolOutput {
  const files = diffs.map(({ path, added, removed }) => `${path} (+${added} -${removed})`).join(", ");
  const lines = [`Merged task ${task.id}: ${files || "no file differs"}.`, describeWork(task)];
  return { text: lines.filter(Boolean).join("\n"), details: { diffs } };
}
