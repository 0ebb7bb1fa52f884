// Puts the gate's question to the user.

import { PermissionError } from "../../core/index.js";
import type { ApprovalScope } from "../../host/net/policy.js";
import type { GateRequest } from "../stage.js";

const YES = ["once", "yes", "y", "allow"];
const LASTING = ["session", "always", "everywhere"];
const SIMILAR = "-similar";

export interface Approval {
  /** Why it asks. */
  reason: string;
  preview?: string;
  /** What a lasting answer covers, which of those are on offer, and what their wider forms cover. */
  lasting?: { scope: string; options: ApprovalScope[]; similar?: string };
  /** What the user could do beforehand, for when nobody is there. */
  advice?: string;
}

/** Rejects unless the user agrees. Gives the duration and the width, if that is longer than once. */
export async function askForApproval(
  { tool, args, ask, onRuling }: GateRequest,
  { reason, preview, lasting, advice }: Approval,
): Promise<{ duration: ApprovalScope; isWide: boolean } | undefined> {
  const name = tool.label ?? tool.name;
  // They come after "no", so that the number of each other answer is the same in every question.
  const wide = lasting?.similar ? lasting.options.map((option) => `${option}${SIMILAR}`) : [];
  const answer = await ask({
    question: `Allow ${name}? It asks because ${reason}.`,
    options: ["once", ...(lasting?.options ?? []), "no", ...wide],
    permission: {
      tool: name,
      arguments: args,
      preview: preview || undefined,
      scope: lasting?.scope,
      similar: lasting?.similar,
    },
  });
  if (answer === undefined) {
    const unanswered = `${reason}, and nobody is there to approve it`;
    onRuling?.({ allowed: false, reason: unanswered });
    throw new PermissionError(`${unanswered}. ${advice ?? ""}`.trim());
  }

  const given = answer.trim().toLowerCase();
  const word = given.endsWith(SIMILAR) ? given.slice(0, -SIMILAR.length) : given;
  const allowed = [...YES, ...LASTING].includes(word);
  onRuling?.({ allowed, reason, answer });
  if (!allowed)
    throw new PermissionError(["no", "n", ""].includes(word) ? "the user said no." : `the user said no: ${answer}`);
  // An answer that lasts longer than any on offer gets the longest of them.
  const duration = lasting?.options.findLast((option) => LASTING.indexOf(option) <= LASTING.indexOf(word));
  return duration && { duration, isWide: wide.includes(given) };
}
