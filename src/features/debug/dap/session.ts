import { setTimeout as sleep } from "node:timers/promises";
import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import { lazy, race } from "../../../core/index.js";
import { type Breakpoints, createBreakpoints } from "./breakpoints.js";
import type { DapConnection } from "./connection.js";
import type { DebugOutput } from "./output.js";
import type { AdapterProgram } from "./program.js";

const FAREWELL_MS = 2000;
/** Adapters read the program's output on another thread, so its last lines can follow the stop. */
const LATE_OUTPUT_MS = 50;
/** dlv sends this text in place of an `exited` event. */
const DELVE_EXIT = /^Process \d+ has exited with status (-?\d+)/;

export type DebugState =
  { is: "running" } | ({ is: "stopped" } & Dap.StoppedEvent["body"]) | { is: "ended"; how: string; code?: number };

export interface SessionParts {
  adapter: string;
  /** The program, or the process. */
  title: string;
  isAttached: boolean;
  program: AdapterProgram;
  connection: DapConnection;
  output: DebugOutput;
}

/** One program under one adapter. */
export interface DebugSession extends Omit<SessionParts, "program"> {
  state: DebugState;
  breakpoints: Breakpoints;
  /** The lengths of the arrays that were shown, by their reference, since those are fetched a page at a time. */
  lengths: Map<number, number>;
  resume(command: string, threadId: number, signal: AbortSignal): Promise<void>;
  /** Waits until the program stops or ends, the time is up or the signal aborts. */
  settle(timeoutMs: number, signal: AbortSignal): Promise<void>;
  /** Ends a launched program, and lets an attached one run on. */
  close(how: string): Promise<void>;
}

export function createSession({ program, ...parts }: SessionParts): DebugSession {
  const { adapter, connection, output, isAttached } = parts;
  const waiting: (() => void)[] = [];
  let isFinishing = false;
  let exitCode: number | undefined;

  function enter(state: DebugState): void {
    if (session.state.is === "ended") return;
    session.state = state;
    session.lengths.clear();
    if (state.is !== "running") for (const wake of waiting.splice(0)) wake();
  }

  const leave = lazy(async () => {
    const farewell = connection.request("disconnect", { terminateDebuggee: !isAttached }, { timeoutMs: FAREWELL_MS });
    // An adapter that does not answer is ended all the same.
    await farewell.catch(() => {});
    await program.end();
  });

  /** Some adapters tell the exit code only as they leave. */
  async function finish(how: string): Promise<void> {
    if (isFinishing) return;
    isFinishing = true;
    await sleep(LATE_OUTPUT_MS);
    await leave();
    enter({ is: "ended", how: exitCode === undefined ? how : `exited with code ${exitCode}`, code: exitCode });
  }

  connection.on<Dap.StoppedEvent>("stopped", (stop) => enter({ is: "stopped", ...stop }));
  connection.on<Dap.ContinuedEvent>("continued", ({ threadId, allThreadsContinued = true }) => {
    const { state } = session;
    if (state.is === "stopped" && (allThreadsContinued || threadId === state.threadId)) enter({ is: "running" });
  });
  connection.on<Dap.OutputEvent>("output", ({ category, output: text = "" }) => {
    if (category !== "telemetry") output.add(text);
    const told = category === "console" && DELVE_EXIT.exec(text);
    if (told) exitCode ??= Number(told[1]);
  });
  connection.on<Dap.ExitedEvent>("exited", (exit) => {
    exitCode = exit.exitCode;
  });
  connection.on("terminated", () => finish("has ended"));
  program.ended.addEventListener("abort", () => finish(`was lost, since ${adapter} ended`));

  const session: DebugSession = {
    ...parts,
    state: { is: "running" },
    breakpoints: createBreakpoints(connection),
    lengths: new Map(),
    async resume(command, threadId, signal) {
      const before = session.state;
      // The next stop can arrive before the answer.
      enter({ is: "running" });
      await connection.request(command, { threadId }, { signal }).catch((error) => {
        // The wait that follows tells how the adapter ended.
        if (program.ended.aborted) return;
        if (!signal.aborted && session.state.is === "running") enter(before);
        throw error;
      });
    },
    async settle(timeoutMs, signal) {
      if (session.state.is === "running") {
        await race(new Promise<void>((wake) => waiting.push(wake)), { late: timeoutMs, cancelled: signal });
      }
      await sleep(LATE_OUTPUT_MS);
    },
    close(how) {
      enter({ is: "ended", how });
      return leave();
    },
  };
  return session;
}
