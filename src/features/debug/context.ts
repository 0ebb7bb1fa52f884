import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import { type Call, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { DebugSessions, Numbered } from "./dap/sessions.js";
import type { DebugArguments } from "./parameters.js";
import { headline } from "./wording.js";

/** One call, with the session that it is about. */
export interface DebugContext extends Numbered {
  host: Host;
  sessions: DebugSessions;
  args: DebugArguments;
  call: Call;
}

export function request<R extends Dap.Response>(
  { session, call }: DebugContext,
  command: string,
  args: object,
): Promise<NonNullable<R["body"]>> {
  return session.connection.request<R>(command, args, { signal: call.signal });
}

export function needLive(context: DebugContext): void {
  if (context.session.state.is === "ended") throw new ToolError(`${headline(context)} Use action "start" again.`);
}

export function needStop(context: DebugContext): void {
  needLive(context);
  if (context.session.state.is === "running") throw new ToolError(`${headline(context)} Use action "pause" first.`);
}

/** The thread that the call names, else the one that stopped, else the first. */
export async function threadOf(context: DebugContext): Promise<number> {
  const { state } = context.session;
  const known = context.args.thread ?? (state.is === "stopped" ? state.threadId : undefined);
  return known ?? (await request<Dap.ThreadsResponse>(context, "threads", {})).threads[0]?.id ?? 1;
}
