import { Option } from "commander";
import { type ToolSet, UsageError } from "../../core/index.js";
import type { RuntimeOptions } from "../../features/feature.js";
import type { Options, SessionOptions } from "../../settings/overrides.js";

/** What the command line gives. Values are checked with the settings, which also know the other spellings. */
export interface Flags extends Omit<Options, "addDirs" | "allowHosts" | "toolSet" | "env">, SessionOptions {
  addDir?: string[];
  allowHost?: string[];
  tools?: ToolSet;
}

const repeatable = (flag: string, description: string): Option =>
  new Option(flag, description).argParser((value, earlier: string[] = []) => [...earlier, value]);

export const modelFlags = (): Option[] => [
  new Option("--model <name>", "the model, or backend/model"),
  new Option("--backend <name>", "ollama, openai, anthropic, google, local, gguf, llamafile, or another backend"),
  new Option("--base-url <url>", "where the backend listens"),
  new Option("--system <text>", "text added to the system prompt"),
  new Option("--thinking <level>", "auto, off, low, medium, high, xhigh or max"),
  new Option("--max-rounds <n>", "rounds in one turn; 0 is no limit"),
  new Option("--max-cost <dollars>", "stop a turn once it has cost this much"),
  new Option("--until <command>", "a turn is done only when this command passes"),
];

export const gateFlags = (): Option[] => [
  new Option("--permission <mode>", "read-only, plan, ask, workspace-write (default) or danger-full-access"),
  repeatable("--allow <tool[:pattern]>", "a rule that allows; repeatable"),
  repeatable("--deny <tool[:pattern]>", "a rule that denies; repeatable"),
  repeatable("--allow-host <host[:port]>", "a host that needs no question; repeatable"),
  new Option("--preset <name>", "audit, explain or implement: lean tools with a permission mode"),
  new Option("--tools <set>", "auto (default), full or lean"),
];

export const placeFlags = (): Option[] => [
  new Option("--cwd <folder>", "the working folder"),
  repeatable("--add-dir <folder>", "another folder for the workspace; repeatable"),
  new Option("--agent <name>", "use this agent's state and [agents.NAME] settings"),
  new Option("--trust", "trust the project's settings for this run"),
  new Option("--debug", "log requests, verdicts and stack traces"),
];

export function toOptions({ addDir, allowHost, tools, ...same }: Flags, workflows?: string): RuntimeOptions {
  return { ...same, addDirs: addDir, allowHosts: allowHost, toolSet: tools, workflows };
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new UsageError(`--port cannot be ${text}. Give a number up to 65535, or 0 for any free port.`);
}

export function parseCount(flag: string, text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new UsageError(`${flag} cannot be ${text}. Give a whole number from 1.`);
}
