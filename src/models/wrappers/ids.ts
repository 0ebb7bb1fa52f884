import type { Send } from "./send.js";

/** What OpenAI and Anthropic both take. Mistral's narrower rule is met when the history is sent there. */
const PORTABLE_ID = /^[\w-]{1,40}$/;

/** Replaces each call id that is missing, used before, or unfit for some provider. */
export function withUniqueIds(send: Send): Send {
  // It outlives the history, which compaction shortens.
  const used = new Set<string>();
  return async (request, listener) => {
    const reply = await send(request, listener);
    for (const message of request.messages) if (message.role === "tool") used.add(message.callId);
    const calls = reply.calls.map((call) => {
      let { id } = call;
      while (typeof id !== "string" || !PORTABLE_ID.test(id) || used.has(id)) id = mintId();
      used.add(id);
      return { ...call, id };
    });
    return { ...reply, calls };
  };
}

function mintId(): string {
  return Array.from({ length: 9 }, () => Math.floor(Math.random() * 36).toString(36)).join("");
}
