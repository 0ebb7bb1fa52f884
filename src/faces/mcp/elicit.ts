import type { ServerContext } from "@modelcontextprotocol/server";
import type { Asker, Question } from "../../core/question.js";

/** The longest timer there is: a person may be away for long. */
const NO_TIMEOUT = 2 ** 31 - 1;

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
      { signal, timeout: NO_TIMEOUT, relatedRequestId: mcpReq.id },
    );
    return action === "accept" && typeof content?.answer === "string" ? content.answer : false;
  };
}

function messageFor({ question, permission }: Question): string {
  if (!permission) return question;
  const { preview = JSON.stringify(permission.arguments), scope } = permission;
  return [question, preview, scope && `"session" and "always" allow: ${scope}`].filter(Boolean).join("\n\n");
}
