import { ToolError, type ToolOutput } from "../../core/index.js";
import { type DebugContext, needLive, needStop, threadOf } from "./context.js";
import type { Breakpoint } from "./dap/breakpoints.js";
import { KEPT_LINES } from "./dap/output.js";
import type { DebugPlan } from "./dap/start.js";
import { describeStop, evaluate, stack, threads, variables } from "./inspect.js";
import type { DebugArguments } from "./parameters.js";
import { breakpointsOf } from "./plan.js";
import { describeBreakpoints, headline, section } from "./wording.js";

const WAIT_MS = 30_000;
const NEW_LINES = 40;

type Action = (context: DebugContext) => Promise<string | ToolOutput>;

export const ACTIONS: Record<Exclude<DebugArguments["action"], "start" | "sessions">, Action> = {
  continue: resumeWith("continue"),
  next: resumeWith("next"),
  step_in: resumeWith("stepIn"),
  step_out: resumeWith("stepOut"),
  pause,
  wait,
  break: addBreakpoints,
  clear: clearBreakpoints,
  breaks: listBreakpoints,
  threads,
  stack,
  vars: variables,
  async eval(context) {
    await authorizeCode(context);
    return evaluate(context);
  },
  output: async ({ session }) => session.output.tail(KEPT_LINES),
  async disconnect({ id, session, sessions }) {
    await session.close(session.isAttached ? "was left running" : "was ended");
    sessions.forget(id);
    return headline({ id, session });
  },
};

export async function afterStart(context: DebugContext, { stopOnEntry }: DebugPlan): Promise<ToolOutput> {
  const { session, host } = context;
  const report = await (session.isAttached && stopOnEntry ? pause(context) : wait(context));
  const unplaced = session.breakpoints.all().filter(({ placed }) => !placed?.verified);
  return { ...report, text: report.text + section("Breakpoints", describeBreakpoints(unplaced, host.paths)) };
}

async function wait(context: DebugContext): Promise<ToolOutput> {
  const { id, session, args, call } = context;
  await session.settle(args.timeout_ms ?? WAIT_MS, call.signal);
  const { state } = session;
  const stop = state.is === "stopped" && !call.signal.aborted ? await describeStop(context) : "";
  const advice = state.is === "running" ? ' Use action "wait" or "pause".' : "";
  return {
    text: headline(context) + advice + stop + section("Output", session.output.unread(NEW_LINES)),
    details: { session: id, state: state.is, code: state.is === "ended" ? state.code : undefined },
  };
}

function resumeWith(command: string): Action {
  return async (context) => {
    const { session, call } = context;
    const isOnItsWay = command === "continue" && session.state.is !== "stopped";
    if (!isOnItsWay) {
      needStop(context);
      await session.resume(command, await threadOf(context), call.signal);
    }
    return wait(context);
  };
}

async function pause(context: DebugContext): Promise<ToolOutput> {
  const { session, call } = context;
  if (session.state.is === "running") {
    await session.connection.request("pause", { threadId: await threadOf(context) }, { signal: call.signal });
  }
  return wait(context);
}

async function addBreakpoints(context: DebugContext): Promise<string> {
  const { session, args, host, call } = context;
  needLive(context);
  const added = breakpointsOf(args, host);
  if (added.length === 0) throw new ToolError("break needs a file and lines.");
  if (added.some(({ condition }) => condition)) await authorizeCode(context);
  await session.breakpoints.add(added, call.signal);
  return listBreakpoints(context);
}

async function clearBreakpoints(context: DebugContext): Promise<string> {
  const { session, args, host, call } = context;
  needLive(context);
  const file = args.file && host.paths.resolve(args.file);
  const isMeant = ({ path, line, placed }: Breakpoint): boolean =>
    (!file || path === file) && (args.lines?.some((each) => each === line || each === placed?.line) ?? true);
  await session.breakpoints.remove(isMeant, call.signal);
  return listBreakpoints(context);
}

async function listBreakpoints({ session, host }: DebugContext): Promise<string> {
  return describeBreakpoints(session.breakpoints.all(), host.paths) || "There are no breakpoints.";
}

/** An expression can call anything, and an attached process has no sandbox around it. */
async function authorizeCode({ session, call }: DebugContext): Promise<void> {
  if (session.isAttached) await call.authorize({ unconfined: `evaluating code in ${session.title}` });
}
