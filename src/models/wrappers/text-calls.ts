import { warning } from "../../core/index.js";
import { JSON_START, MARKUP_START } from "../text-calls/cursor.js";
import { interceptText, type Send } from "./send.js";

/** The end of a chunk that the next one could turn into markup. */
const UNFINISHED_TAG = /<[^<>\s]{0,30}$/;

/** Recovers calls that a model wrote as text. From the first sign of one, text is held back until the reply ends. */
export function withTextCalls(send: Send): Send {
  return async (request, listener) => {
    const { isTool } = request;
    if (!isTool) return send(request, listener);
    const wantsJson = Boolean(request.json || request.schema);
    const opensJsonCall = (text: string): boolean => !wantsJson && JSON_START.test(text);
    let shown = 0;
    let held = "";
    let isHolding = false;

    function onText(text: string): void {
      if (isHolding) return;
      held += text;
      if (shown === 0 && !held.trim()) return;
      const markup = shown === 0 && opensJsonCall(held) ? 0 : held.search(MARKUP_START);
      isHolding = markup >= 0;
      const safe = isHolding ? held.slice(0, markup) : held.replace(UNFINISHED_TAG, "");
      if (safe) listener.emit({ type: "text", text: safe });
      shown += safe.length;
      held = held.slice(safe.length);
    }

    let reply = await send(request, interceptText(listener, onText));
    const warnings: string[] = [];
    if (opensJsonCall(reply.text) || MARKUP_START.test(reply.text)) {
      const { findCalls, MAX_FALSE_STARTS } = await import("../text-calls/find.js");
      const found = findCalls(reply.text, isTool, !wantsJson);
      reply = { ...reply, text: found.text, calls: reply.calls.length > 0 ? reply.calls : found.calls };
      if (found.invented) warnings.push("The model made up a tool's result, which was removed.");
      if (found.gaveUp)
        warnings.push(`The reply has over ${MAX_FALSE_STARTS} broken call tags, so no call after them was run.`);
    }
    if (reply.text.length > shown) listener.emit({ type: "text", text: reply.text.slice(shown) });
    for (const text of warnings) listener.emit(warning(text));
    return reply;
  };
}
