import { NO_USAGE } from "../../../core/event.js";
import type { Message } from "../../../core/message.js";
import { plural } from "../../../core/text.js";
import { dim } from "../style.js";
import type { Transcript } from "./transcript.js";

const MAX_PROMPTS = 20;

/** Shows the end of a saved conversation through the events that it once was. Diffs and plans are not saved. */
export async function replay(messages: Message[], transcript: Transcript): Promise<void> {
  const prompts = messages.filter((message) => message.role === "user" && !message.injected);
  const first = prompts.length > MAX_PROMPTS ? prompts.at(-MAX_PROMPTS) : undefined;
  if (first) transcript.say(dim(`… ${plural(prompts.length - MAX_PROMPTS, "earlier prompt")}`));
  for (const message of messages.slice(first ? messages.indexOf(first) : 0)) {
    if (message.role === "user") {
      if (!message.injected) transcript.echo(message.text);
    } else if (message.role === "assistant") {
      if (message.text) await transcript.show({ type: "text", text: message.text });
      for (const call of message.calls) await transcript.show({ type: "tool_start", ...call });
    } else {
      const { callId: id, name, ok, text } = message;
      await transcript.show({ type: "tool_end", id, name, ok, text, details: {}, duration: 0 });
    }
  }
  await transcript.show({ type: "turn_end", answer: "", stop_reason: "done", usage: NO_USAGE });
}
