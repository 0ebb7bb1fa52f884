import { setImmediate } from "node:timers/promises";
import type { AgentContext, PermissionOption, RequestPermissionRequest } from "@agentclientprotocol/sdk";
import { type Asker, fenced, type Question } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import { describeCall, textContent } from "./updates.js";

const NO_TEXT_FIELD = "(Not yet: the editor has no field for an answer. End your turn with the question.)";

/** Puts the gate's questions, and the model's that have options, as permission requests. */
export function editorAsker(client: AgentContext, sessionId: string, runtime: Runtime): Asker {
  return async (question, cancellationSignal) => {
    const { id, permission } = question;
    const options = optionsOf(question);
    if (options.length === 0) return NO_TEXT_FIELD;
    // The call's own announcement is still on its way through the stream of events.
    await setImmediate();
    const preview =
      permission?.preview && fenced(permission.preview, permission.preview.includes("\n@@ ") ? "diff" : "");
    const toolCall = {
      toolCallId: id,
      ...(permission ? describeCall(permission.tool, permission.arguments, runtime) : { title: question.question }),
      content: [question.plan, question.question, preview].flatMap((text) => (text ? textContent(text) : [])),
    };
    const request: RequestPermissionRequest = { sessionId, toolCall, options };
    const { outcome } = await client.request("session/request_permission", request, { cancellationSignal });
    const chosen = outcome.outcome === "selected" && options.find(({ optionId }) => optionId === outcome.optionId);
    return chosen ? chosen.optionId : undefined;
  };
}

function optionsOf({ options, permission, plan }: Question): PermissionOption[] {
  const kindOf = (name: string): PermissionOption["kind"] => (plan && name === "refuse" ? "reject_once" : "allow_once");
  if (!permission) return options.map((name) => ({ optionId: name, name, kind: kindOf(name) }));
  const answers: PermissionOption[] = [
    { optionId: "once", name: "Allow once", kind: "allow_once" },
    { optionId: "session", name: `Allow ${permission.scope} for this session`, kind: "allow_always" },
    { optionId: "always", name: `Always allow ${permission.scope}`, kind: "allow_always" },
    { optionId: "session-similar", name: `Allow ${permission.similar} for this session`, kind: "allow_always" },
    { optionId: "always-similar", name: `Always allow ${permission.similar}`, kind: "allow_always" },
    { optionId: "everywhere", name: `Allow ${permission.scope} in every project`, kind: "allow_always" },
    { optionId: "no", name: "Deny", kind: "reject_once" },
  ];
  return answers.filter(({ optionId }) => options.includes(optionId));
}
