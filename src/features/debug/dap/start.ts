import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import { messageOf, race, ToolError } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import type { Adapter } from "./adapters.js";
import type { Breakpoint } from "./breakpoints.js";
import { connect, REQUEST_MS } from "./connection.js";
import { createOutput } from "./output.js";
import { startProgram } from "./program.js";
import { createSession, type DebugSession } from "./session.js";

/** A launch may include a build. */
const LAUNCH_MS = 180_000;
const FAULT_LINES = 20;

const CLIENT: Omit<Dap.InitializeRequestArguments, "adapterID"> = {
  clientID: "handloom",
  pathFormat: "path",
  linesStartAt1: true,
  columnsStartAt1: true,
  supportsVariablePaging: true,
  supportsRunInTerminalRequest: false,
};

export type DebugTarget = { program: string; args: string[]; cwd: string } | { pid: number };

export interface DebugPlan {
  /** The first that starts is used. */
  adapters: Adapter[];
  target: DebugTarget;
  breakpoints: Breakpoint[];
  stopOnEntry: boolean;
  /** The user let it run with no sandbox. */
  isUnconfined?: boolean;
}

class AdapterMissing extends ToolError {}

export async function startSession(plan: DebugPlan, host: Host, signal: AbortSignal): Promise<DebugSession> {
  const faults: string[] = [];
  for (const adapter of plan.adapters) {
    try {
      return await startWith(adapter, plan, host, signal);
    } catch (error) {
      if (!(error instanceof AdapterMissing) || signal.aborted) throw error;
      faults.push(error.message);
    }
  }
  throw new ToolError(faults.join("\n"));
}

async function startWith(adapter: Adapter, plan: DebugPlan, host: Host, signal: AbortSignal): Promise<DebugSession> {
  const { name, command, install } = adapter;
  const { target } = plan;
  const isAttached = "pid" in target;
  const title = isAttached ? `process ${target.pid}` : host.paths.show(target.program);
  const output = createOutput(host.secrets.redact);
  const program = await startProgram(
    { command, grant: { isUnconfined: isAttached || plan.isUnconfined }, isAttached, print: output.add },
    host,
  );
  let session: DebugSession | undefined;
  let capabilities: Dap.Capabilities | undefined;
  try {
    const connection = await connect(name, program, AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]));
    session = createSession({ adapter: name, title, isAttached, program, connection, output });
    const initialized = new Promise((resolve) => connection.on("initialized", resolve));
    const greeting = { ...CLIENT, adapterID: name };
    capabilities = await connection.request<Dap.InitializeResponse>("initialize", greeting, { signal });

    const args = argumentsFor(adapter, plan, program.scratch);
    const started = connection.request(isAttached ? "attach" : "launch", args, { signal, timeoutMs: LAUNCH_MS });
    // Some adapters answer before they can be configured, and others only afterwards.
    await Promise.race([initialized, started.then(() => race(initialized, { late: REQUEST_MS, cancelled: signal }))]);
    await Promise.all([started, configure(session, adapter, plan, capabilities, signal)]);
    return session;
  } catch (error) {
    await (session?.close("failed") ?? program.end());
    const printed = output.tail(FAULT_LINES);
    if (capabilities) throw new ToolError(`${messageOf(error)}\n${printed}`.trim());
    const remedy = install ? `To install it: ${install}` : `Check its command in [debug.adapters.${name}].`;
    // An adapter that has ended has usually printed why.
    const cause = printed || messageOf(error).replace(/\.$/, "");
    throw new AdapterMissing(`${name} did not start (${cause}). ${remedy}`);
  }
}

function argumentsFor(adapter: Adapter, { target, stopOnEntry }: DebugPlan, scratch: string): object {
  // Adapters disagree on the name of the process id.
  if ("pid" in target) return { pid: target.pid, processId: target.pid, ...adapter.attach?.() };
  return { ...target, stopOnEntry: stopOnEntry && !adapter.entry, ...adapter.launch?.(target.program, scratch) };
}

async function configure(
  { connection, breakpoints, output, isAttached }: DebugSession,
  { entry }: Adapter,
  plan: DebugPlan,
  capabilities: Dap.Capabilities,
  signal: AbortSignal,
): Promise<void> {
  await breakpoints.add(plan.breakpoints, signal);
  if (plan.stopOnEntry && entry && !isAttached) {
    await connection.request("setFunctionBreakpoints", { breakpoints: [{ name: entry }] }, { signal });
  }
  const filters = (capabilities.exceptionBreakpointFilters ?? []).flatMap((each) => (each.default ? each.filter : []));
  if (filters.length > 0) await connection.request("setExceptionBreakpoints", { filters }, { signal });
  // What was printed so far is the adapter's own, and misleads: gdb says that it knows no such source file.
  output.unread(0);
  if (capabilities.supportsConfigurationDoneRequest) {
    await connection.request("configurationDone", {}, { signal, timeoutMs: LAUNCH_MS });
  }
}
