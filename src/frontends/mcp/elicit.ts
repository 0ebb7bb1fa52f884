import type { ServerContext } from "@modelcontextprotocol/server";
import { MAX_WAIT } from "../../core/duration.js";
import type { Asker, Question } from "../../core/permission.js";

/** Puts a call's questions to the client's user, as a form with one field. Only a filled-in form approves. */
export function elicitingAsker({ mcpReq }: ServerContext): Asker {
  return async (question, signal) => {
    const choices = question.options.length > 0 ? { enum: question.options } : {};
    const { action, content } = await mcpReq.elicitInput(
      {
        message: messageFor(question),
        requestedSchema: {
          type: "object",
          properties: { answer: { type: "string", title: "Answer", ...choices } },
          required: ["answer"],
        },
      },
      // Over HTTP this sends the question on the call's own stream, which every client reads.
      { signal, timeout: MAX_WAIT, relatedRequestId: mcpReq.id },
    );
    return action === "accept" && typeof content?.answer === "string" ? content.answer : false;
  };
}

function messageFor({ question, permission }: Question): string {
  if (!permission) return question;
  const { preview = JSON.stringify(permission.arguments), scope } = permission;
  return [question, preview, scope && `"session" and "always" allow: ${scope}`].filter(Boolean).join("\n\n");
}
