import { lines, nameSome, UsageError } from "../../../core/index.js";
import { addTurns, reviewChanges, rewindFiles, turnsOfSession } from "../../../features/undo/index.js";
import type { SavedPrompt } from "../../../host/store/transcripts.js";
import { clean, dim, oneLine } from "../text.js";
import type { Chat, MenuItem, SlashCommand } from "../types.js";
import { choosePrompt, promptsOf } from "./prompts.js";

const PARTS: MenuItem[] = [
  { value: "both", label: "The conversation and the files" },
  { value: "conversation", label: "Only the conversation" },
  { value: "files", label: "Only the files" },
];

export const rewind: SlashCommand = {
  name: "rewind",
  description: "Go back to an earlier prompt, with the files or without",
  async run(chat, input, signal) {
    const [usable, number, part] = /^(?:(\d+)(?:\s+(both|conversation|files))?)?$/.exec(input.toLowerCase()) ?? [];
    if (usable === undefined)
      throw new UsageError("Use /rewind, or /rewind N and one of both, conversation and files.");
    const prompts = await promptsOf(chat);
    if (prompts.length === 0) return "There is no prompt to go back to yet.";
    const prompt = await choosePrompt(chat, prompts, { number, title: "Go back to before which prompt?" }, signal);
    if (!prompt) return undefined;

    const { host } = chat.runtime;
    const session = chat.session.conversation.id;
    const { files, gaps, git } = await reviewChanges(host, { session, since: prompt.at, namesOnly: true });
    const changed = nameSome([...files.map(({ path }) => path), ...(git ? ["git's state"] : []), ...gaps], 8);
    const title = `What should go back?\n${dim(`Changed since: ${oneLine(changed)}`)}`;
    const chosen = part ?? (changed ? await chat.display.pick(title, PARTS, signal) : "conversation");
    if (!chosen) return undefined;

    const undone = chosen === "conversation" ? "" : await rewindFiles(host, session, prompt.at);
    if (chosen === "files") return clean(undone) || "No file has changed since that prompt.";
    await branchBefore(chat, prompt, signal);
    if (chosen === "conversation" && changed)
      chat.session.attachments.add(`The user went back in this conversation, and kept later changes to: ${changed}`);
    const redo = undone ? " /redo brings its files back, a turn at a time." : "";
    return lines(
      undone && `${clean(undone)}\n`,
      `The conversation is back to before ${JSON.stringify(oneLine(prompt.text, 50))}.`,
      dim(`/resume ${session} returns to the branch that you left.${redo}`),
    );
  },
};

/** The branch that is left stays a session, as it was. Its turns may still be on disk, so the new one knows of them. */
async function branchBefore(chat: Chat, prompt: SavedPrompt, signal: AbortSignal): Promise<void> {
  const { host } = chat.runtime;
  const { id, name } = chat.session.conversation;
  const turns = await turnsOfSession(host, id);
  await chat.switchTo({ resume: id, fork: true, forkBefore: prompt.id, sessionName: name }, signal);
  await addTurns(host, chat.session.conversation.id, turns);
  chat.display.propose?.(prompt.text);
}
