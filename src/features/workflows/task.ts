import type { Arguments, Call, Tool } from "../../core/index.js";
import type { HeldUpload } from "../../host/net/server-body.js";
import type { RunOptions, WorkflowResult } from "../../workflow/engine/run.js";
import type { Agency, Component, Snapshot, Workflow, WorkflowRequest } from "../../workflow/index.js";
import type { Services } from "../../workflow/services.js";

/** What a run has beyond a call's arguments. */
export interface RunExtras extends Pick<RunOptions, "journal" | "session">, Pick<Services, "reply"> {
  /** Null for a run with none. If it is left out, the arguments make one. */
  request?: WorkflowRequest | null;
}

export interface CatalogTool extends Tool {
  definition: Agency | Workflow | Component;
  /** The manifest whose load gives it: for a workflow's component, that of the workflow. */
  holder: string;
  /** It has an `approval`, so each of its runs must be durable. */
  mayWait: boolean;
  /** Undo need not watch the workspace while it runs. */
  isUnwatched: boolean;
  /** Only the run, with no record. */
  start(args: Arguments, call: Call, extras: RunExtras): Promise<WorkflowResult>;
  snapshot(): Snapshot;
}

/** A tool as a runtime lists it, whose definition may not be compiled yet. */
export interface ListedTool extends Tool, Pick<CatalogTool, "snapshot"> {
  /** Its `metadata.name`. */
  workflow: string;
  compile(): Promise<CatalogTool>;
}

/** The task of a workflow's job. It is stored, so a field may be added, and never changed. */
export interface WorkflowTask {
  /** Its tool's name, which rules and hooks know it by. */
  name?: string;
  snapshot: Snapshot;
  /** A call's arguments, or else a request. */
  args?: Arguments;
  request?: WorkflowRequest;
  uploads?: HeldUpload[];
  session?: { owner: string; id: string; ttlMs: number; values: Record<string, unknown> };
}
