import { interceptText, type Send } from "./send.js";

const OPEN = "<think>";
const CLOSE = "</think>";

/** Turns a `<think>` block that opens a reply into reasoning. Later tags are part of the answer. */
export function withThinkTags(send: Send): Send {
  return async (request, listener) => {
    let state: "start" | "thinking" | "thought" | "answering" = "start";
    let held = "";

    function release(type: "text" | "reasoning", length: number): void {
      if (length > 0) listener.emit({ type, text: held.slice(0, length) });
      held = held.slice(length);
    }

    function onText(text: string): void {
      held += text;
      if (state === "start" && held.trimStart().startsWith(OPEN)) {
        [state, held] = ["thinking", held.trimStart().slice(OPEN.length)];
      }
      if (state === "start" && !OPEN.startsWith(held.trimStart())) state = "answering";
      if (state === "thinking") {
        const end = held.indexOf(CLOSE);
        // The end of what has come may be the start of the closing tag.
        release("reasoning", end >= 0 ? end : held.search(/(<[/a-z]{0,6})?$/));
        if (end >= 0) [state, held] = ["thought", held.slice(CLOSE.length)];
      }
      if (state === "thought") held = held.trimStart();
      if (state === "thought" && held) state = "answering";
      if (state === "answering") release("text", held.length);
    }

    const reply = await send(request, interceptText(listener, onText));
    const [block, thought] = /^\s*<think>(.*?)(?:<\/think>\s*|$)/s.exec(reply.text) ?? [];
    release(block ? "reasoning" : "text", held.length);
    if (!block) return reply;
    return {
      ...reply,
      text: reply.text.slice(block.length),
      reasoning: reply.reasoning || thought?.trim() || undefined,
    };
  };
}
