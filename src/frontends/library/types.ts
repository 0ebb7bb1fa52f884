import type { AgentEvent } from "../../core/event.js";
import type { RunQuestion, RunRecord, RunStatus, RunSummary } from "../../core/run.js";

export type { RunQuestion, RunRecord, RunStatus, RunSummary };

export interface WorkflowFault {
  severity: "error" | "warning";
  file: string;
  line: number;
  message: string;
}

export interface WorkflowCheck {
  /** Something loaded, and nothing has an error. */
  ok: boolean;
  /** The workflows, agencies and components that loaded. */
  names: string[];
  faults: WorkflowFault[];
}

export interface RunReport {
  id: string;
  status: RunStatus;
  /** The whole result, as data. */
  output?: unknown;
  error?: string;
  /** What a run that waits is asking. */
  questions?: RunQuestion[];
}

export interface RunListeners {
  /** Cancels the run. */
  signal?: AbortSignal;
  onEvent?(event: AgentEvent): void;
}

export interface WorkflowServeOptions {
  /** In place of `portNum`. 0 picks a free one. */
  port?: number;
  /** Gets a line for each run, and the server's faults. */
  log?(line: string): void;
}

export interface Workflows {
  validate(path: string): Promise<WorkflowCheck>;
  /** One durable run. It rejects only if the path holds nothing that can run. */
  run(path: string, input?: object, options?: RunListeners): Promise<RunReport>;
  /** Closing the toolbox stops the server too. */
  serve(path: string, options?: WorkflowServeOptions): Promise<{ url: string; close(): Promise<void> }>;
}

export interface RunAnswer extends RunListeners {
  note?: string;
  /** The key of one question. Without it, all that are open are answered. */
  question?: string;
}

export interface RunHistory {
  /** Newest first. */
  list(options?: { limit?: number }): Promise<RunSummary[]>;
  show(id: string): Promise<RunRecord>;
  /** Each of these three goes on with the run, as far as it gets. */
  approve(id: string, options?: RunAnswer): Promise<RunReport>;
  reject(id: string, options?: RunAnswer): Promise<RunReport>;
  resume(id: string, options?: RunListeners): Promise<RunReport>;
  cancel(id: string): Promise<RunRecord>;
}
