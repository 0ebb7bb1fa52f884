// Puts the gate's question to the user.

import { PermissionError } from "../../core/index.js";
import type { ApprovalScope } from "../../host/net/policy.js";
import type { GateRequest } from "../stage.js";

const YES = ["once", "yes", "y", "allow"];
const LASTING = ["session", "always", "everywhere"];

export interface Approval {
  /** Why it asks. */
  reason: string;
  preview?: string;
  /** What a lasting answer covers, and which of those are on offer. */
  lasting?: { scope: string; options: ApprovalScope[] };
  /** What the user could do beforehand, for when nobody is there. */
  advice?: string;
}

/** Rejects unless the user agrees. Gives the duration, if that is longer than once. */
export async function askForApproval(
  { tool, args, ask, onRuling }: GateRequest,
  { reason, preview, lasting, advice }: Approval,
): Promise<ApprovalScope | undefined> {
  const name = tool.label ?? tool.name;
  const answer = await ask({
    question: `Allow ${name}? It asks because ${reason}.`,
    options: ["once", ...(lasting?.options ?? []), "no"],
    permission: { tool: name, arguments: args, preview: preview || undefined, scope: lasting?.scope },
  });
  if (answer === undefined) {
    const unanswered = `${reason}, and nobody is there to approve it`;
    onRuling?.({ allowed: false, reason: unanswered });
    throw new PermissionError(`${unanswered}. ${advice ?? ""}`.trim());
  }

  const word = answer.trim().toLowerCase();
  const allowed = [...YES, ...LASTING].includes(word);
  onRuling?.({ allowed, reason, answer });
  if (!allowed)
    throw new PermissionError(["no", "n", ""].includes(word) ? "the user said no." : `the user said no: ${answer}`);
  // An answer that lasts longer than any on offer gets the longest of them.
  return lasting?.options.findLast((option) => LASTING.indexOf(option) <= LASTING.indexOf(word));
}
