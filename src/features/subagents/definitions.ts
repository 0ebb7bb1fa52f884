import { basename, join } from "node:path";
import {
  isRecord,
  THINKING_LEVELS,
  type Thinking,
  ToolError,
  type Turn,
  type TurnEnd,
  toBoolean,
} from "../../core/index.js";
import { isWithin } from "../../host/files/paths.js";
import { collect, type PromptFile, type PromptFiles, projectFolders, textOf } from "../../host/files/prompt-files.js";
import { filesUnder } from "../../host/files/regular.js";
import type { Worktree } from "../../host/git/worktree-git.js";
import type { Host } from "../../host/host.js";

const DEFAULT_STEPS = 50;
const TOOL_KEYS = ["tools", "allowedtools", "disallowedtools"];
/** Other agents' keys, by their folded names, that an author may rely on for safety. */
const IGNORED_KEYS = {
  hooks: "hooks",
  mcpservers: "mcpServers",
  permission: "permission",
  permissionmode: "permissionMode",
};
const FOLDERS = [".handloom/agents", ".claude/agents", ".ka/agents"];

/** The project's agent files, then the user's. */
export function findAgents(host: Host): Promise<PromptFiles<AgentDefinition>> {
  const { cwd, home, userHome } = host.settings;
  const users = [
    join(home, "agents"),
    ...[".claude/agents", ".ka/agents", ".config/ka/agents"].map((name) => join(userHome, name)),
  ];
  const files = [...projectFolders(cwd, FOLDERS), ...users].flatMap((folder) =>
    filesUnder(folder, /^(?!readme\.).*\.md$/i),
  );
  return collect(files, host, (document) => ({
    ...toAgent(document),
    isUsers: users.some((folder) => isWithin(folder, document.path)),
  }));
}

/** The agent that needs no file. */
export const GENERAL: AgentDefinition = { name: "general", description: "", prompt: "", steps: DEFAULT_STEPS };

function toAgent({ path, fields, body }: PromptFile): AgentDefinition {
  const effort = textOf(fields.thinking ?? fields.effort)?.toLowerCase();
  // As a table, `tools` switches single tools off.
  const switches = isRecord(fields.tools) ? Object.entries(fields.tools) : undefined;
  const [stray] = Object.keys(fields).filter((key) => /tool/.test(key) && !TOOL_KEYS.includes(key));
  if (stray) throw new ToolError(`it is not known how "${stray}" limits its tools. Use tools or disallowed-tools.`);
  if (Object.keys(fields).length === 0 && /^\s*[\w-]*tools\s*:/im.test(body))
    throw new ToolError("its list of tools is outside the front matter. Start the file with a --- line.");
  // Where both keys stand, a tool must be in each. A key with no value allows none.
  const lists = ["tools", "allowedtools"].filter((key) => key in fields && !(key === "tools" && switches));
  const [first, second] = lists.map((key) => toolNames(fields[key] ?? []));
  const switchedOff = (switches ?? []).flatMap(([name, isOn]) => (toBoolean(isOn) ? [] : name));
  const onlyReads = /^(plan|read-?only)$/i.test(textOf(fields.permissionmode) ?? "");
  const ignored = Object.entries(IGNORED_KEYS).filter(
    ([key]) => key in fields && !(key === "permissionmode" && onlyReads),
  );
  return {
    name: textOf(fields.name) ?? basename(path).replace(/\.md$/i, ""),
    description: textOf(fields.description) ?? body.split("\n")[0] ?? "",
    prompt: body,
    steps: stepsOf(fields.steps ?? fields.maxsteps ?? fields.maxturns ?? DEFAULT_STEPS),
    model: textOf(fields.model),
    thinking: THINKING_LEVELS.find((level) => level === effort),
    tools: first?.filter((name) => !second || second.includes(name)),
    disallowedTools: toolNames([fields.disallowedtools ?? [], switchedOff]),
    isolate: isolationOf(fields.isolate ?? fields.isolation ?? false),
    ...(onlyReads && { onlyReads }),
    ...(ignored.length > 0 && { ignoredKeys: ignored.map(([, name]) => name) }),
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

/** A kind of subagent: one that is built in, or what an agent file says. */
export interface AgentDefinition {
  name: string;
  description: string;
  /** Added to the system prompt. */
  prompt: string;
  /** Rounds before it must answer. */
  steps: number;
  model?: string;
  thinking?: Thinking;
  /** Names, aliases or globs. Absent means all that its parent has. */
  tools?: string[];
  disallowedTools?: string[];
  /** It has no tool that can write or run anything. */
  onlyReads?: boolean;
  isolate?: boolean;
  /** What its file asks for in vain. */
  ignoredKeys?: string[];
  /** It comes from the user's home folder and not from a project, so it may choose any backend. */
  isUsers?: boolean;
}

export interface Assignment {
  agent: AgentDefinition;
  prompt: string;
  /** The turn that delegates. */
  parent: Turn;
  /** The call that delegated. */
  callId: string;
  /** The subagent's own. */
  turn: Turn;
  worktree?: Worktree;
}

export interface Subagent {
  steer(text: string): void;
  /** Never rejects. By then everything that was opened for the subagent is closed. */
  ended: Promise<TurnEnd>;
}

/** The way by which a tool starts a loop. */
export type StartSubagent = (assignment: Assignment) => Promise<Subagent>;
