import { formatAge, plural, UsageError } from "../../../core/index.js";
import type { SavedPrompt } from "../../../host/store/transcripts.js";
import { oneLine } from "../text.js";
import type { Chat } from "../types.js";

export function promptsOf({ runtime, session }: Chat): Promise<SavedPrompt[]> {
  return runtime.host.store.transcripts.prompts(session.conversation.id);
}

/** The prompt with this number, from 1, or else the one that the user picks. */
export async function choosePrompt(
  chat: Chat,
  prompts: SavedPrompt[],
  { number, title }: { number?: string; title: string },
  signal: AbortSignal,
): Promise<SavedPrompt | undefined> {
  const choices = prompts.map(({ text, at, paths }, index) => ({
    value: String(index + 1),
    label: oneLine(text, 56),
    note: `${formatAge(at)}${paths ? ` · changed ${plural(paths.length, "file")}` : ""}`,
  }));
  const chosen = number ?? (await chat.display.pick(title, choices, signal, String(prompts.length)));
  const prompt = prompts[Number(chosen) - 1];
  if (chosen && !prompt) throw new UsageError(`There is no prompt ${chosen}: this conversation has ${prompts.length}.`);
  return prompt;
}
