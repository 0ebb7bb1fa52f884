// A session that was left in plan mode is resumed in it: the user has not approved anything yet.
import type { Conversation } from "../agent/conversation.js";
import { info, type PermissionMode } from "../core/index.js";
import type { Runtime } from "./runtime.js";
import { findSession, type SessionChoice } from "./saved-sessions.js";

const KEY = "planning";

/** Goes back to plan mode, unless a mode was `asked` for. What it gives stores whether plan mode is on now. */
export function keepPlanMode(
  runtime: Runtime,
  conversation: Conversation,
  asked?: PermissionMode,
): () => Promise<void> {
  const record = conversation.record<boolean>(KEY);
  if (record.value && !asked && runtime.mode !== "plan" && runtime.mode !== "read-only") {
    runtime.setMode("plan");
    const way = `Approve a plan, or resume it with --permission ${runtime.workMode}.`;
    runtime.notify(info(`This session was left in plan mode, so nothing can be changed. ${way}`));
  }
  return async () => {
    const isPlanning = runtime.mode === "plan";
    // To look at a session without the right to write is no approval.
    if (isPlanning === (record.value ?? false) || runtime.mode === "read-only") return;
    record.value = isPlanning;
    await record.save().catch((error) => runtime.host.log("mode not saved", { error }));
  };
}

/** For a caller that must know before it opens the session. */
export async function wasLeftPlanning({ host, cwd }: Runtime, choice: SessionChoice): Promise<boolean> {
  const found = await findSession(host.store.sessions, cwd, choice);
  return (found && (await host.store.records<boolean>("session").get(found.id, KEY))) === true;
}
