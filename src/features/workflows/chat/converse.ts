import { describeSpent } from "../../../agent/budget.js";
import { openConversation } from "../../../agent/conversation.js";
import { runLoop } from "../../../agent/loop.js";
import type { Loop } from "../../../agent/state.js";
import type { Dispatcher, Emit, Message, ModelRequest, Tool, Turn } from "../../../core/index.js";
import { PermissionError, ToolError } from "../../../core/index.js";
import { Parked, type Scope } from "../../../workflow/index.js";
import type { ModelAnswer, WantedModel, WorkflowModels } from "../models.js";
import type { ChatTool } from "./tools.js";

/** What a chat needs of the runtime. */
export interface ChatParts {
  dispatcher: Dispatcher;
  models(): Promise<WorkflowModels>;
}

export interface ChatRequest extends Omit<ModelRequest, "tools" | "thinking" | "isTool"> {
  wanted: WantedModel;
  tools: ChatTool[];
  maxRounds: number;
}

/**
 * Gives a function that runs the agent's loop with the file's own tools, and gives the last reply. It starts with the
 * chat's messages, and goes on with any that it is given. A denial ends the chat.
 */
export function converse(
  chat: ChatRequest,
  scope: Scope,
  { dispatcher, models }: ChatParts,
): (next?: Message) => Promise<ModelAnswer> {
  const { wanted, tools, maxRounds, messages, system, ...options } = chat;
  const { call } = scope;
  const denial = new AbortController();
  const signal = AbortSignal.any([call.signal, denial.signal]);
  // The chat's calls are the workflow's business, not the screen's, and not bound by a subagent's list of tools.
  const emit: Emit = (event) =>
    event.type === "notice" || event.type === "ask" ? call.emit(event) : call.progress({});
  const turn: Turn = { ...call.turn, signal, emit, allows: undefined };

  const answers: ModelAnswer[] = [];
  const model: Loop["model"] = {
    name: wanted.name ?? "",
    contextTokens: Infinity,
    async send(request) {
      const answer = await (await models()).ask(wanted, request, call);
      if (answers.push(answer) > maxRounds && answer.reply.calls.length > 0)
        throw new ToolError(`The model still calls tools after ${maxRounds} rounds. Raise maxToolRounds.`);
      return answer.reply;
    },
  };

  const own = dispatcher.withTools(tools.map((tool) => bind(tool, scope, denial)));
  const conversation = openConversation(call.id);
  const loop: Omit<Loop, "conversation"> = {
    turn,
    model,
    dispatcher: own,
    preamble: async () => ({ system, tools: await own.advertised(turn) }),
    log: scope.run.services.host.log,
    options: { ...options, thinking: "auto" },
    maxRounds: 0,
    keepsHistory: true,
  };

  return async (next) => {
    answers.length = 0;
    const stop = await runLoop({ ...loop, conversation: await conversation }, next ? [next] : [...messages]);
    if (stop === "budget") throw new ToolError(`${describeSpent(turn)} Raise max_cost.`);
    if (stop === "repeated_calls")
      throw new ToolError("The model kept making the same call. Reword the prompt, or try a larger model.");
    return answers.at(-1) as ModelAnswer;
  };
}

/** The workflow's own call has passed the gate, and goes on judging whatever its resources touch. */
function bind({ run, ...spec }: ChatTool, scope: Scope, denial: AbortController): Tool {
  return {
    ...spec,
    clearance: "none",
    annotations: { waits: true },
    run: (args, { signal }) =>
      run(args, { ...scope, call: { ...scope.call, signal } }).catch((error) => {
        if (error instanceof PermissionError || error instanceof Parked) denial.abort(error);
        throw error;
      }),
  };
}
