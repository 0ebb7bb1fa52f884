import type { CallRequest, Message, ToolMessage, ToolOutput, TracedResult } from "../core/index.js";
import type { Conversation } from "./conversation.js";

/** Shorter lines cost less than the note that would stand for them. */
const LEAST_CHARACTERS = 400;

const linesIn = new WeakMap<Message, NonNullable<ToolOutput["shown"]>>();

/** A result as the history keeps it. Lines of a file that the history still holds, unchanged, are not sent again. */
export function messageFor({ id, name }: CallRequest, result: TracedResult, conversation: Conversation): ToolMessage {
  const { ok, text, images, lasting, shown } = result;
  const message: ToolMessage = { role: "tool", callId: id, name, ok, text, images, lasting };
  if (!shown) return message;
  const { path, first, last, lines } = shown;
  // Only the newest read counts. If that is this note, the model insists, and gets the lines.
  const earlier = conversation.messages().findLast((each) => {
    const range = linesIn.get(each);
    return range?.path === path && range.first <= last && range.last >= first;
  });
  if (lines.length >= LEAST_CHARACTERS && `\n${earlier?.text}\n`.includes(`\n${lines}\n`))
    message.text = text.replace(lines, `[Lines ${first} to ${last} are as in your last read of them, above.]`);
  linesIn.set(message, { ...shown, lines: "" });
  return message;
}
