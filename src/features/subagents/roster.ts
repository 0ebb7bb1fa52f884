import { join } from "node:path";
import type { AgentEvent, Call, FileDiff, Turn, TurnEnd } from "../../core/index.js";
import { info, messageOf, NO_USAGE, race, summarise, ToolError, warning } from "../../core/index.js";
import { changedInWorktree, createWorktree, planMerge, removeWorktree } from "../../host/git/worktrees.js";
import type { Host } from "../../host/host.js";
import type { AgentDefinition, StartSubagent, Subagent } from "./definitions.js";
import { createTaskFiles, headline, type Task } from "./task-files.js";

const MAX_RUNNING = 16;
/** A subagent's words reach only its parent, so that a stream of events has one answer and one end. */
const FORWARDED: AgentEvent["type"][] = ["tool_start", "tool_progress", "tool_end", "ask", "notice"];

/** Every delegation of one working folder. */
export interface Roster {
  /** Gives the task when it has ended, or while it runs if it is in the background. */
  delegate(agent: AgentDefinition, prompt: string, call: Call, isBackground?: boolean): Promise<Task>;
  list(): Task[];
  read(id: number): Task;
  wait(id: number, call: Call): Promise<Task>;
  cancel(id: number): Promise<Task>;
  send(id: number, text: string): Promise<void>;
  merge(id: number, call: Call): Promise<{ task: Task; diffs: FileDiff[] }>;
  /** The session's background tasks that have ended and were not read. Each is given once. */
  news(session: string): Task[];
  /** The ids of the session's tasks that still run. */
  runningFor(session: string): number[];
  /** Cancels what still runs, and waits for its end. */
  close(): Promise<void>;
}

interface Running {
  turn: Turn;
  stop: AbortController;
  subagent: Promise<Subagent>;
  ended: Promise<void>;
}

export function createRoster(host: Host, start: StartSubagent): Roster {
  const files = createTaskFiles(host);
  const running = new Map<number, Running>();
  /** The sessions that wait to hear of a background task. */
  const unreported = new Map<number, string>();

  function begin(agent: AgentDefinition, prompt: string, call: Call): Running & { id: number } {
    const parent = call.turn;
    if (running.size >= MAX_RUNNING)
      throw new ToolError(`The limit is ${MAX_RUNNING} running tasks. Wait for one to end.`);
    const id = files.claim();
    const title = summarise(host.secrets.redact(prompt), 80);
    const task: Task = {
      id,
      agent: agent.name,
      title,
      state: "running",
      pid: process.pid,
      answer: "",
      usage: NO_USAGE,
    };
    const stop = new AbortController();
    const turn: Turn = {
      // The id stays the parent's, so that one undo takes back the work of both.
      ...parent,
      session: `${parent.id} task ${id}`,
      mainSession: parent.mainSession ?? parent.session,
      signal: stop.signal,
      emit: (event) => FORWARDED.includes(event.type) && parent.emit({ task: id, ...event }),
    };

    async function open(): Promise<Subagent> {
      await files.save(task);
      if (agent.isolate) {
        task.worktree = await createWorktree(host, join(files.folderOf(id), `task-${id}`));
        await files.save(task);
      }
      return start({ agent, prompt, parent, callId: call.id, turn, worktree: task.worktree });
    }
    const subagent = open();
    const ended = subagent
      .then(({ ended }) => ended, failedToStart)
      .then((end) => finish(task, end, turn))
      .catch((error) => turn.emit(warning(`Task ${id} was not recorded: ${messageOf(error)}`)))
      .finally(() => running.delete(id));
    running.set(id, { turn, stop, subagent, ended });
    return { id, turn, stop, subagent, ended };
  }

  async function finish(task: Task, { stop_reason, answer, error, usage }: TurnEnd, turn: Turn): Promise<void> {
    const state = stop_reason === "done" || stop_reason === "cancelled" ? stop_reason : "failed";
    const ended: Task = { ...task, state, answer, error, usage };
    try {
      ended.files = task.worktree && (await changedInWorktree(host, task.worktree));
      if (ended.files?.length === 0) await tidy(ended);
    } catch (fault) {
      turn.emit(warning(`The worktree of task ${task.id} is kept as it is: ${messageOf(fault)}`));
    }
    await files.save(ended);
    turn.emit(info(`${headline(ended)}.`));
  }

  async function tidy(task: Task): Promise<void> {
    if (task.worktree && (await removeWorktree(host, task.worktree))) task.worktree = undefined;
  }

  function read(id: number): Task {
    const task = files.list().find((each) => each.id === id);
    if (!task) throw new ToolError(`There is no task ${id}. List them with tasks {"action": "list"}.`);
    if (task.state !== "running") unreported.delete(id);
    return task;
  }

  function control(id: number): Running {
    const found = running.get(id);
    if (found) return found;
    const task = read(id);
    throw new ToolError(task.state === "running" ? `Task ${id} runs in another process.` : `Task ${id} has ended.`);
  }

  async function cancel(id: number): Promise<Task> {
    const { stop, ended } = control(id);
    stop.abort();
    await ended;
    return read(id);
  }

  return {
    list: files.list,
    read,
    cancel,
    runningFor: (session) => [...running].filter(([, { turn }]) => turn.mainSession === session).map(([id]) => id),
    close: async () => void (await Promise.all([...running.keys()].map(cancel))),

    async delegate(agent, prompt, call, isBackground) {
      // Nothing would tell a subagent that its own task has ended.
      const isNested = [...running.values()].some(({ turn }) => turn.session === call.turn.session);
      const { id, turn, stop, subagent, ended } = begin(agent, prompt, call);
      const awaited = isBackground && !isNested ? subagent.catch(() => ended) : ended;
      if ((await race(awaited, { cancel: call.signal, detach: call.detach })) === "cancel") {
        stop.abort();
        await ended;
      }
      // A question from the background would arrive when nobody expects one.
      turn.ask = undefined;
      unreported.set(id, call.turn.session);
      return read(id);
    },

    async send(id, text) {
      const { steer, ended } = await control(id).subagent;
      // A task is still listed as running while its worktree is looked over.
      if ((await race(ended, { running: 0 })) !== "running") throw new ToolError(`Task ${id} has ended.`);
      steer(text);
    },

    async wait(id, call) {
      if (read(id).state === "running") await race(control(id).ended, { cancel: call.signal, detach: call.detach });
      return read(id);
    },

    async merge(id, call) {
      const task = read(id);
      if (task.state === "running") throw new ToolError(`Task ${id} still runs. Wait for it, or cancel it.`);
      if (task.state === "merged") throw new ToolError(`Task ${id} is merged already.`);
      if (!task.worktree)
        throw new ToolError(`Task ${id} has nothing to merge: it was not isolated, or changed nothing.`);
      const diffs = await host.files.write(await planMerge(host, task.worktree), call);
      task.state = "merged";
      await files.save(task);
      await tidy(task).catch((error) => call.emit(warning(`The merged worktree stays: ${messageOf(error)}`)));
      return { task, diffs };
    },

    news(session) {
      const ids = [...unreported.keys()].filter((id) => unreported.get(id) === session && !running.has(id));
      for (const id of ids) unreported.delete(id);
      return ids.length > 0 ? files.list().filter(({ id }) => ids.includes(id)) : [];
    },
  };
}

function failedToStart(error: unknown): TurnEnd {
  return { type: "turn_end", answer: "", stop_reason: "error", error: messageOf(error), usage: NO_USAGE };
}
