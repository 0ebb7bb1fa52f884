import { parseArguments } from "../../../core/arguments.js";
import { messageOf, PermissionError, ToolError } from "../../../core/errors.js";
import type { Arguments, Message } from "../../../core/message.js";
import type { ModelRequest } from "../../../core/model.js";
import { coerce } from "../../../core/schema.js";
import { headOf } from "../../../core/text.js";
import type { CallRequest } from "../../../core/tool.js";
import { findFaults } from "../../../core/validate.js";
import type { Scope } from "../../engine/scope.js";
import type { Answer, WantedModel } from "../../services.js";
import type { ChatTool } from "./tools.js";

export interface Conversation extends Omit<ModelRequest, "tools" | "thinking"> {
  wanted: WantedModel;
  tools: ChatTool[];
  maxRounds: number;
}

/** Asks the model, and runs its calls until it answers in words. */
export async function converse({ wanted, maxRounds, ...request }: Conversation, scope: Scope): Promise<Answer> {
  const { services } = scope.run;
  const { tools } = request;
  const messages: Message[] = [...request.messages];
  const isTool = (name: string): boolean => tools.some((tool) => tool.name === name);

  for (let round = 0; ; round++) {
    const answer = await services.askModel(wanted, { ...request, messages, thinking: "auto", isTool }, scope.call);
    const { text, reasoning, replay, calls: requests } = answer.reply;
    if (requests.length === 0) return answer;
    if (round === maxRounds)
      throw new ToolError(`The model still calls tools after ${maxRounds} rounds. Raise maxToolRounds.`);
    const outcomes = [];
    for (const call of requests) outcomes.push(await runCall(call, tools, scope));
    const calls = outcomes.map(({ id, name, args }) => ({ id, name, arguments: args }));
    messages.push({ role: "assistant", text, reasoning, replay, calls });
    for (const { id, name, ok, text } of outcomes) {
      const masked = services.host.secrets.redact(text);
      const shown = headOf(masked, scope.call.pageBytes);
      messages.push({ role: "tool", callId: id, name, ok, text: shown === masked ? shown : `${shown}\n[Cut off.]` });
    }
  }
}

/** A failure goes back to the model. A denial or a cancellation ends the chat. */
async function runCall(
  { id, name, arguments: raw }: CallRequest,
  tools: ChatTool[],
  scope: Scope,
): Promise<{ id: string; name: string; args: Arguments; ok: boolean; text: string }> {
  let args: Arguments = {};
  try {
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new ToolError(`There is no tool named ${name}. Use one of the listed tools.`);
    args = coerce(tool.parameters, await parseArguments(raw)) as Arguments;
    const faults = findFaults(tool.parameters, args);
    if (faults.length > 0) throw new ToolError(`Invalid arguments: ${faults.join("; ")}.`);
    return { id, name, args, ok: true, text: (await tool.run(args, scope)) || "(no output)" };
  } catch (error) {
    if (error instanceof PermissionError || scope.call.signal.aborted) throw error;
    return { id, name, args, ok: false, text: `Error: ${messageOf(error)}` };
  }
}
