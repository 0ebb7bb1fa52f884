import { basename, dirname, join } from "node:path";
import { ToolError } from "../../core/errors.js";
import { THINKING_LEVELS } from "../../core/model.js";
import { isRecord, toBoolean } from "../../core/schema.js";
import { collect, type PromptFile, type PromptFiles, projectFolders, textOf } from "../../host/files/prompt-files.js";
import { entriesMatching } from "../../host/files/regular.js";
import type { Host } from "../../host/host.js";
import type { AgentDefinition } from "./types.js";

const DEFAULT_STEPS = 50;
const FOLDERS = [".handloom/agents", ".claude/agents", ".ka/agents"];

/** The project's agent files, then the user's. */
export function findAgents(host: Host): Promise<PromptFiles<AgentDefinition>> {
  const { cwd, home, userHome } = host.settings;
  const users = [
    join(home, "agents"),
    ...[".claude/agents", ".ka/agents", ".config/ka/agents"].map((name) => join(userHome, name)),
  ];
  const files = [...projectFolders(cwd, FOLDERS), ...users].flatMap((folder) =>
    entriesMatching(folder, /^(?!\.|readme\.).*\.md$/i),
  );
  return collect(files, host, (document) => ({
    ...toAgent(document),
    isUsers: users.includes(dirname(document.path)),
  }));
}

/** The agent that needs no file. */
export const GENERAL: AgentDefinition = { name: "general", description: "", prompt: "", steps: DEFAULT_STEPS };

function toAgent({ path, fields, body }: PromptFile): AgentDefinition {
  const effort = textOf(fields.thinking ?? fields.effort)?.toLowerCase();
  // As a table, `tools` switches single tools off.
  const switches = isRecord(fields.tools) ? Object.entries(fields.tools) : undefined;
  const switchedOff = (switches ?? []).flatMap(([name, isOn]) => (toBoolean(isOn) ? [] : name));
  return {
    name: textOf(fields.name) ?? basename(path).replace(/\.md$/i, ""),
    description: textOf(fields.description) ?? body.split("\n")[0] ?? "",
    prompt: body,
    steps: stepsOf(fields.steps ?? fields.maxsteps ?? fields.maxturns ?? DEFAULT_STEPS),
    model: textOf(fields.model),
    thinking: THINKING_LEVELS.find((level) => level === effort),
    tools: switches ? undefined : toolNames(fields.tools),
    disallowedTools: toolNames([fields.disallowedtools ?? [], switchedOff]),
    isolate: isolationOf(fields.isolate ?? fields.isolation ?? false),
  };
}

function stepsOf(value: unknown): number {
  const steps = Number(value);
  if (Number.isInteger(steps) && steps >= 1) return steps;
  throw new ToolError(`steps must be a whole number from 1, not ${JSON.stringify(value)}.`);
}

function isolationOf(value: unknown): boolean {
  const isIsolated = /^worktree$/i.test(String(value)) || toBoolean(value);
  if (isIsolated === undefined) throw new ToolError(`isolate must be true or false, not ${JSON.stringify(value)}.`);
  return isIsolated;
}

/** From a list or a string, in which `Bash(git log:*)` is one name. */
function toolNames(value: unknown): string[] | undefined {
  if (value === undefined) return undefined;
  return String(value).match(/[^\s,;(]+(\([^)]*\))?/g) ?? [];
}
