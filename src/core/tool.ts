import type { XStatic } from "typebox/schema";
import type { Details, Emit, Usage } from "./event.js";
import type { Arguments, CallRequest, Image, ObjectSchema, ToolSpec } from "./message.js";
import type { Model } from "./model.js";
import type { Asker, Question, SubjectKind } from "./permission.js";
import { objectOf } from "./schema.js";

export type Clearance = "none" | "read" | "write" | "exec";

/** What a call touches, for the gate to judge. Paths may be relative to the working folder. */
export interface Access {
  reads?: string[];
  writes?: string[];
  command?: { text: string; cwd?: string };
  url?: string;
  /** Why the sandbox cannot hold this call. It asks in every mode but full access. */
  unconfined?: string;
  /** Why the user must agree each time, in every mode. */
  asks?: string;
}

/** A file's path, or the bytes themselves where they are few. */
export type OutputLog = string | Buffer;

export interface ToolOutput {
  text: string;
  /** False for a failure that still has output to show. */
  ok?: boolean;
  details?: Details;
  images?: Image[];
  /** Raw command output. It comes before `text`, cleaned and capped. Files are deleted or become the spill. */
  logs?: OutputLog[];
  /** The text is one page of at most `call.pageBytes`, and is never cut in the middle. */
  paged?: boolean;
  /** The text is data that a cut would break, so only a model gets it as a page. */
  isData?: boolean;
  /** The text is instructions that hold for the rest of the session, so compaction keeps it. */
  lasting?: boolean;
  /** The lines of a file that `text` shows. They are not sent again while the history holds them. */
  shown?: { path: string; first: number; last: number; lines: string };
  /** Nothing was found, so the result is not memoized. */
  empty?: boolean;
  /** What was thrown, if that is how the call failed. */
  cause?: unknown;
  /** Asked before a memoized copy is reused. */
  isFresh?(): boolean | Promise<boolean>;
}

export interface ToolResult {
  ok: boolean;
  text: string;
  details: Details;
  images?: Image[];
}

/** What a running tool knows of its call. Tools hand it on to the host services, which do the guarding. */
export interface Call {
  id: string;
  turn: Turn;
  /** Aborts on cancellation or a stall. A tool that returns promptly keeps its partial output. */
  signal: AbortSignal;
  /** Aborts when the user sends the call to the background. */
  detach: AbortSignal;
  /** Who reads the result: a model, a model's script, or a person or program that made the call. */
  reader: "model" | "script" | "caller";
  /** The resolved paths that its `access` named. */
  paths: string[];
  /** Sends further calls through the same pipeline, in this turn. Reads run together. */
  dispatch(requests: Omit<CallRequest, "id">[]): Promise<ToolResult[]>;
  /** How many bytes of text reach the model uncut. */
  pageBytes: number;
  /** Shows live output, and tells the stall watch that the call is alive. */
  progress(update: { text?: string; details?: Details }): void;
  emit: Emit;
  /** Asks the user. Undefined means that nobody is there. */
  ask(question: string, options: string[], about?: Pick<Question, "plan">): Promise<string | undefined>;
  /** For the command that its `access` named. */
  grant?: CommandGrant;
  /** Takes access that was not known before the run through the gate. Rejects with a PermissionError. */
  authorize(access: Access): Promise<CommandGrant>;
  /** Takes a connection through the gate, which may ask about its host. Rejects with a PermissionError. */
  reach(url: string, purpose: Purpose): Promise<HostOpening | undefined>;
}

/** What the gate gave a command, beyond what every command has. */
export interface CommandGrant {
  isUnconfined?: boolean;
  /** The user's login files and ssh agent. */
  hasLogins?: boolean;
  /** Hosts that it may reach unasked. */
  hosts?: string[];
  /** Git may rewrite the project's own settings. */
  changesSettings?: boolean;
  /** It is known to open no connection. */
  isOffline?: boolean;
}

/** A command's connection, or a tool's request. `via` is the URL that redirected to it, and `isChosen` that no model wrote that. */
export type Purpose = { by: "command" } | { by: "tool"; isRead: boolean; via?: string; isChosen?: boolean };

/** Why a host is open: the settings list it, the user approved it, or a command of this workspace serves it. */
export type HostOpening = "listed" | "approved" | "own";

export interface Tool<Args = Arguments> extends ToolSpec {
  /** The name in rules and on screen, where that is not safe to send to a provider. Both dispatch. */
  label?: string;
  aliases?: string[];
  /** Aliases that mean something narrower than the tool, each with the arguments that give it that meaning. */
  variants?: Record<string, (args: Arguments) => Arguments>;
  /** Takes over another tool's alias for some arguments: `jobs {action: "kill"}` runs `bash_job_kill`. */
  claims?: Record<string, (args: Arguments) => boolean>;
  /** For each parameter, the other keys that models use for it. */
  synonyms?: Record<string, string[]>;
  /** The keys that it takes although its schema does not show them. Any other is named in the result. */
  unlisted?: string[] | "any";
  /** Brings a shape that synonyms cannot describe to the schema's, before validation. */
  reshape?(args: Arguments): Arguments;
  /** The JSON Schema of `details.value`, for clients of the MCP server. */
  outputSchema?: ObjectSchema;
  /** Undoes a known corruption of valid arguments. The gate sees the result. */
  mend?(args: Args): Args | Promise<Args>;
  /** The most that any call needs. */
  clearance: Clearance;
  /** Less, for arguments that need less. */
  clearanceFor?(args: Args): Clearance;
  access?(args: Args): Access | Promise<Access>;
  /** What the user is shown when asked to approve the call. */
  preview?(args: Args): Promise<string>;
  annotations?: {
    idempotent?: boolean;
    /** It talks to the world outside this machine. */
    openWorld?: boolean;
    /** It waits by design, so silence is no stall. */
    waits?: boolean;
    /** Adjacent calls of it run together although they are not reads. */
    parallel?: boolean;
    /** It changes files only through the file service, if at all, so undo need not watch the workspace. */
    unwatched?: boolean;
    /** It changes nothing, whatever its clearance. */
    inert?: boolean;
    /** Plan mode lets it run although its clearance is exec, since it changes nothing by itself. */
    forPlanning?: boolean;
    /** It serves Handloom's own loop, so it is not offered to other agents over MCP. */
    loopOnly?: boolean;
    /** It acts on the whole session's work, so no subagent has it. */
    mainAgentOnly?: boolean;
    /** The user wrote its command in the settings, so the mode `ask` has nothing to ask. */
    preapproved?: boolean;
    /** It starts a subagent. */
    delegates?: boolean;
  };
  /** A rule that closes a path, command or domain to this tool closes it to every tool. */
  governs?: SubjectKind;
  /** The hosts that its author wrote out, which need no question. */
  hosts?(): string[];
  /** A subagent that is given the tool of this name has this one too. */
  comesWith?: string;
  /** A description that depends on the other tools that the agent has, or on its model. */
  describe?(tools: Tool[], model?: Model): string;
  /** For how long an identical call is answered without running. */
  memo?: "turn" | "process";
  /** False leaves the tool, and its aliases, unregistered. */
  available?: boolean;
  /** What would make it available, to end the sentence "It needs …". */
  needs?: string;
  /**
   * Whether the `auto` set advertises it. A function is asked before each request. If it first says yes once the
   * session's list is frozen, the schema comes as a message, and the model reaches the tool through `tool_call`.
   */
  advertised?: boolean | ((turn: Turn) => boolean | Promise<boolean>);
  /** It belongs to the lean set. */
  lean?: boolean;
  run(args: Args, call: Call): string | ToolOutput | Promise<string | ToolOutput>;
}

/** Types a tool's arguments from the JSON Schema that also validates them and that the model sees. */
export function defineTool<const Schema extends ObjectSchema>(
  tool: Tool<XStatic<Schema>> & { parameters: Schema },
): Tool {
  return tool as Tool;
}

/** The tool that calls any other, so that a session's list of tools never has to change. */
export const TOOL_CALL = "tool_call";

/** A tool as the model is told of it in a result or a message. */
export function describeTool({ name, description, parameters }: ToolSpec): string {
  return `${name}: ${description}\narguments: ${JSON.stringify(parameters)}`;
}

export const PATH_SYNONYMS = ["path", "file", "filename", "file_name", "target_file"];

export const PAGES_SYNONYMS = ["page", "page_range", "page_number", "page_numbers"];

export const FOLDER_SYNONYMS = ["dir", "directory", "folder", "file_path", "file"];
export const QUERY_SYNONYMS = ["q", "search", "term", "text", "prompt", "topic", "question", "input"];

export const URL_SYNONYMS = ["link", "uri", "address", "page"];

export const QUERY = objectOf(["query"], { query: { type: "string", minLength: 1 } });

/** What the tools that look something up have in common. */
export const LOOKUP = {
  clearance: "read",
  annotations: { idempotent: true, openWorld: true },
  memo: "process",
} as const;

export const NOTHING: ToolOutput = { text: "No results. Try other words.", empty: true };

/** A tool as `handloom tools` and the library list it. */
export function listingOf({ name, description, clearance, parameters }: Tool): ToolSpec & { clearance: Clearance } {
  return { name, description, clearance, parameters };
}

/** One prompt and its rounds, or one call made with no model. The memo and undo both count in turns. */
export interface Turn {
  id: string;
  /** The conversation that owns the read ledger and the plan. Calls made with no model share one for each workspace. */
  session: string;
  /** The prompt, or the name of the tool that was called. */
  title: string;
  signal: AbortSignal;
  emit: Emit;
  /** Absent when nobody can answer. */
  ask?: Asker;
  /** Absent for a call made with no model. */
  model?: Model;
  /** The user typed the command, or ran the workflow, so it has their network and logins. */
  isDirect?: boolean;
  /** It goes on with what a model started, so the network policy holds although no model is there. */
  isForModel?: boolean;
  /** For a subagent: the session in which the user speaks. */
  mainSession?: string;
  /** Which tools a subagent may call. Absent for the main agent. */
  allows?(tool: Tool): boolean;
  /** Why a tool is not allowed, where the agent's own list of tools is not the reason. */
  whyWithheld?(tool: Tool): string | undefined;
  /** Counts tokens that were spent on this turn's behalf, as by a subagent. */
  spend?(usage: Usage): void;
  /** Whether the turn, with its subagents, has spent what `max_cost` allows. */
  isOverBudget?(): boolean;
  /** That limit, in dollars. */
  maxCost?: number;
}
