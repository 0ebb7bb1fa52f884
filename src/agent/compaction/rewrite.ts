// The changes that compaction and healing make to a history.

import { headOf, type Message, tailOf } from "../../core/index.js";

/** Saves a text where the model can read it again, and gives the address. Undefined if it could not. */
export type Spill = (text: string) => Promise<string | undefined>;

/** Gives the chosen results or prompts other texts, and no images. `where` is a sentence that says how to read the old text. */
export async function replaceTexts(
  messages: Message[],
  chosen: Message[],
  spill: Spill | undefined,
  replacement: (text: string, where: string) => string,
): Promise<Message[]> {
  const results = new Set<Message>(chosen.filter(({ role }) => role !== "assistant"));
  // One file for them all, since a batch may hold hundreds.
  const address = results.size > 0 && (await spill?.([...results].map(({ text }) => text).join("\n")));
  let line = 1;
  return messages.map((message) => {
    if (message.role === "assistant" || !results.has(message)) return message;
    const first = line;
    line += message.text.split("\n").length;
    const where = address ? ` It is lines ${first}-${line - 1} of ${address}, which read_file takes as a path.` : "";
    const images = message.images ? " Its images were left out." : "";
    return { ...message, images: undefined, text: replacement(message.text, where + images) };
  });
}

/** Marks the signatures in a history that has been rewritten. */
export function detach(messages: Message[]): Message[] {
  return messages.map((each) =>
    each.role === "assistant" && each.replay ? { ...each, replay: { ...each.replay, isDetached: true } } : each,
  );
}

/** The start and the end of a text, in about this many bytes. */
export function clip(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const head = Math.floor(bytes / 3);
  return `${headOf(text, head)}\n[…]\n${tailOf(text, Math.floor(bytes) - head)}`;
}
