// What the pipeline adds to a result, so that the next call can be a better one.

import { lines, PermissionError, summarise, type ToolOutput } from "../core/index.js";
import { signatureOf } from "./repair.js";
import type { IncomingCall } from "./stage.js";

const READERS = ["read_file", "search_local", "list_files", "git"];

/** Names the parameters that the tool does not have, and after a denial the tools that would work. */
export function advise(output: ToolOutput, incoming: IncomingCall): ToolOutput {
  const { tool, strays = [], fault } = incoming;
  const unknown =
    tool &&
    !fault &&
    strays.length > 0 &&
    `[Not a parameter, so do not count on it: ${summarise(strays.join(", "), 200)}. Call ${signatureOf(tool)}.]`;
  const advice = lines(unknown, output.cause instanceof PermissionError && otherTools(incoming));
  return advice ? { ...output, text: lines(output.text, advice) } : output;
}

/** None after a rule's or the user's refusal, which is not to be worked round. */
function otherTools({ host, registry, turn, tool }: IncomingCall): string | undefined {
  const isLimited = tool && turn.allows?.(tool) === false;
  if (tool?.governs !== "command" || !(isLimited || host.mode() === "read-only")) return undefined;
  const names = READERS.filter((name) => registry.list(turn).some((each) => each.name === name));
  return names.length > 0 ? `To look at things, use ${names.join(", ")}.` : undefined;
}
