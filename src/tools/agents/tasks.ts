import { join } from "node:path";
import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool, type ToolOutput } from "../../core/tool.js";
import type { FileDiff } from "../../host/files/diff.js";
import { describeWork, headline, report } from "../../services/agents/describe.js";
import type { Roster } from "../../services/agents/roster.js";
import type { Task } from "../../services/agents/task-files.js";

export const tasks = (roster: () => Promise<Roster>, isUseful: () => Promise<boolean>): Tool =>
  defineTool({
    name: "tasks",
    description: "Manage delegated tasks. send steers a running one; merge applies an isolated one's changes.",
    parameters: {
      type: "object",
      properties: {
        action: { type: "string", enum: ["list", "read", "wait", "cancel", "send", "merge"] },
        id: { type: "integer" },
        text: { type: "string" },
      },
    },
    synonyms: { id: ["task_id", "task"], text: ["message"] },
    clearance: "write",
    clearanceFor: ({ action }) => (action === "send" || action === "merge" ? "write" : "read"),
    async access({ action, id }) {
      if (action !== "merge" || id === undefined) return {};
      const { worktree, files = [] } = (await roster()).read(id);
      return { writes: worktree && files.map((name) => join(worktree.origin, name)) };
    },
    annotations: { waits: true, unwatched: true },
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
