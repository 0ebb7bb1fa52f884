// A call's questions, put to the client's user as a form with one field. Only a filled-in form approves.

import { randomUUID } from "node:crypto";
import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import type { Answer, Asker, Question, ToolResult } from "../../core/index.js";
import { MAX_WAIT, MINUTE, objectOf } from "../../core/index.js";

const KEY = "question";
/** A client that never comes back says nothing, so its call is ended after this long. */
const PATIENCE_MS = 30 * MINUTE;
const MAX_WAITING = 100;

function formFor({
  question,
  permission,
  options,
}: Question): Parameters<typeof inputRequired.elicit>[0] & { requestedSchema: never } {
  const { preview = JSON.stringify(permission?.arguments), scope } = permission ?? {};
  const message = [question, preview, scope && `"session" and "always" allow: ${scope}`].filter(Boolean).join("\n\n");
  const choices = options.length > 0 ? { enum: options } : {};
  return {
    message,
    requestedSchema: objectOf(["answer"], { answer: { type: "string", title: "Answer", ...choices } }) as never,
  };
}

function answerIn({ action, content }: { action: string; content?: Record<string, unknown> }): Answer {
  return action === "accept" && typeof content?.answer === "string" ? content.answer : false;
}

/** Up to the revision 2025-11-25, the server sends the client a request. */
export function elicitingAsker({ mcpReq }: ServerContext): Asker {
  // Over HTTP the related id sends the question on the call's own stream, which every client reads.
  return async (question, signal) =>
    answerIn(await mcpReq.elicitInput(formFor(question), { signal, timeout: MAX_WAIT, relatedRequestId: mcpReq.id }));
}

/** A call that outlasts the request that started it. */
interface PausableCall {
  /** The tool and its arguments, which a later request must repeat. */
  identity: string;
  stop: AbortController;
  /** The request that is being served. */
  context: ServerContext;
  ended: Promise<ToolResult>;
  onQuestion?(question: Question): void;
  open?: { question: Question; answer(answer: Answer): void };
}

type Start = (signal: AbortSignal, context: () => ServerContext, ask: Asker) => Promise<ToolResult>;

export interface PausedCalls {
  /** Starts a call, or goes on with the one that the request names. It ends with the result or with the next question. */
  serve(identity: string, context: ServerContext, start: Start): Promise<ToolResult | InputRequiredResult>;
  cancelAll(): void;
}

/** From the revision 2026-07-28, a question is the request's result, and the answer comes with the same request again. */
export function createPausedCalls(): PausedCalls {
  const waiting = new LRUCache<string, PausableCall>({
    max: MAX_WAITING,
    ttl: PATIENCE_MS,
    ttlAutopurge: true,
    dispose: ({ stop }, _, reason) => reason !== "delete" && stop.abort(),
  });

  function begin(identity: string, context: ServerContext, start: Start): PausableCall {
    const call = { identity, context, stop: new AbortController() } as PausableCall;
    const ask: Asker = (question) =>
      new Promise((answer) => {
        call.open = { question, answer };
        call.onQuestion?.(question);
      });
    call.ended = start(call.stop.signal, () => call.context, ask);
    return call;
  }

  function resume(state: string, identity: string, context: ServerContext): PausableCall {
    const call = waiting.get(state);
    if (call?.identity !== identity)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "No such call is waiting for an answer. Make it anew.");
    waiting.delete(state);
    call.context = context;
    const response = inputResponse(context.mcpReq.inputResponses, KEY);
    if (response.kind !== "elicit") return call;
    call.open?.answer(answerIn(response));
    call.open = undefined;
    return call;
  }

  return {
    async serve(identity, context, start) {
      const { requestState, signal } = context.mcpReq;
      const state = requestState<string>();
      const call = state === undefined ? begin(identity, context, start) : resume(state, identity, context);
      const asked = new Promise<Question>((resolve) => {
        call.onQuestion = resolve;
        if (call.open) resolve(call.open.question);
      });
      const cancel = (): void => call.stop.abort();
      signal.addEventListener("abort", cancel);
      const outcome = await Promise.race([call.ended, asked]).finally(() =>
        signal.removeEventListener("abort", cancel),
      );
      if ("ok" in outcome) return outcome;
      const next = randomUUID();
      waiting.set(next, call);
      return inputRequired({ requestState: next, inputRequests: { [KEY]: inputRequired.elicit(formFor(outcome)) } });
    },
    cancelAll() {
      for (const { stop } of waiting.values()) stop.abort();
      waiting.clear();
    },
  };
}
