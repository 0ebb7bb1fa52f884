import type { Tool, ToolOutput } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Host } from "../host/host.js";
import type { Pass } from "./gate/gate.js";

/** Runs a call that can write under undo's watch, and puts back any git setting that would run a program later. */
export async function safeguard(
  host: Host,
  tool: Tool,
  pass: Pass,
  turn: Turn,
  run: () => Promise<ToolOutput>,
  onChanged: (files: string[]) => void,
): Promise<ToolOutput> {
  if (!pass.canWrite) return run();
  const watched = tool.annotations?.unwatched ? run : async () => (await host.journal()).watch(turn, run, onChanged);
  // The user let this call out of the sandbox, which is also the way to make such a change on purpose.
  if (pass.isUnconfined) return watched();

  const { result, putBack } = await (await host.gitGuard()).around(watched);
  if (putBack.length === 0) return result;
  const note = `[Put back, because git would run a program outside the sandbox: ${putBack.join(", ")}. If the user wants it, run the command with unconfined: true.]`;
  return { ...result, text: `${result.text}\n${note}`.trim() };
}
