import type { XStatic } from "typebox/schema";
import type { Details, Emit } from "./event.js";
import type { Arguments, Image } from "./message.js";
import type { Turn } from "./turn.js";

export type Clearance = "none" | "read" | "write" | "exec";

export interface ObjectSchema {
  type: "object";
  properties?: Record<string, object>;
  required?: readonly string[];
}

/** What the model is told about a tool. */
export interface ToolSpec {
  name: string;
  description: string;
  parameters: ObjectSchema;
}

/** A call as its sender wrote it: any spelling of the name, and arguments as an object or as JSON text. */
export interface CallRequest {
  id: string;
  name: string;
  arguments: unknown;
}

/** What a call touches, for the gate to judge. Paths may be relative to the working folder. */
export interface Access {
  reads?: string[];
  writes?: string[];
  command?: { text: string; cwd?: string };
  url?: string;
  /** Why the sandbox cannot hold this call. It asks in every mode but full access. */
  unconfined?: string;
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
  /** Nothing was found, so the result is not memoized. */
  empty?: boolean;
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
  /** How many bytes of text reach the model uncut. */
  pageBytes: number;
  /** Shows live output, and tells the stall watch that the call is alive. */
  progress(update: { text?: string; details?: Details }): void;
  emit: Emit;
  /** Asks the user. Undefined means that nobody is there. */
  ask(question: string, options: string[]): Promise<string | undefined>;
  /** Takes access that was not known before the run through the gate. Rejects with a PermissionError. */
  authorize(access: Access): Promise<void>;
}

export interface Tool<Args = Arguments> extends ToolSpec {
  /** The name in rules and on screen, where that is not safe to send to a provider. Both dispatch. */
  label?: string;
  aliases?: string[];
  /** Aliases that mean something narrower than the tool, each with the arguments that give it that meaning. */
  variants?: Record<string, (args: Arguments) => Arguments>;
  /** Another tool's aliases that mean this one, each with a test of the arguments for which they do. */
  claims?: Record<string, (args: Arguments) => boolean>;
  /** For each parameter, the other keys that models use for it. */
  synonyms?: Record<string, string[]>;
  /** Brings a shape that synonyms cannot describe to the schema's, before validation. */
  reshape?(args: Arguments): Arguments;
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
  };
  /** For how long an identical call is answered without running. */
  memo?: "turn" | "process";
  /** False leaves the tool, and its aliases, unregistered. */
  available?: boolean;
  /** Whether the `auto` set advertises it. A function is asked before each request until it says yes. */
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
