import { messageOf } from "../../core/index.js";
import type { Scope } from "../definitions.js";
import { Parked } from "./errors.js";

/** The `details` of a workflow's progress events. */
export type ResourceProgress = {
  resource: string;
  status: "running" | "waiting" | "done" | "skipped" | "failed" | "cancelled";
  /** The agent that holds the resource, unless that is the workflow that was called. */
  agent?: string;
  error?: string;
};

/** Tells the call when a resource starts and how it ends. Work that gives undefined was skipped. */
export async function withProgress(resource: string, scope: Scope, work: () => Promise<unknown>): Promise<unknown> {
  const { call, depth, run } = scope;
  function tell(status: ResourceProgress["status"], more?: { error: string }): void {
    const details: ResourceProgress = { resource, status, ...(depth > 0 && { agent: run.workflow?.name }), ...more };
    call.progress({ text: `${resource}: ${status}\n`, details });
  }
  tell("running");
  try {
    const output = await work();
    tell(output === undefined ? "skipped" : "done");
    return output;
  } catch (error) {
    if (error instanceof Parked) tell("waiting");
    else if (call.signal.aborted) tell("cancelled");
    else tell("failed", { error: messageOf(error) });
    throw error;
  }
}
