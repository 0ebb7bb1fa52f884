import { formatAge, UsageError } from "../../../core/index.js";
import type { FoundSession } from "../../../host/store/session-info.js";
import type { SessionChoice } from "../../../runtime/saved-sessions.js";
import { oneLine } from "../text.js";
import type { Chat, MenuItem, SlashCommand } from "../types.js";

const MAX_LISTED = 200;

export const clear: SlashCommand = {
  name: "clear",
  description: "Start a new conversation",
  async run(chat, _input, signal) {
    await chat.switchTo({}, signal);
    return "This is a new conversation. /resume goes back to an earlier one.";
  },
};

export const resume: SlashCommand = {
  name: "resume",
  description: "Go back to a conversation, by its name, id or words",
  run: resumePicked,
};

/** A name or an id resumes at once. Any other words narrow the list to choose from. */
export async function resumePicked(
  chat: Chat,
  input: string,
  signal: AbortSignal,
  how?: SessionChoice,
): Promise<string> {
  const { store, settings } = chat.runtime.host;
  const named = input ? await store.sessions.find(input) : [];
  let id: string | undefined = input;
  if (named.length === 0) {
    const found = await store.sessions.search({ within: settings.cwd, query: input, limit: MAX_LISTED });
    const choices = found.filter((each) => each.id !== chat.session.conversation.id).map((each) => itemOf(each, chat));
    if (choices.length === 0 && input) throw new UsageError(`No other conversation in this folder matches ${input}.`);
    if (choices.length === 0) return "There is no earlier conversation in this folder.";
    id = await chat.display.pick("Choose a conversation.", choices, signal);
  }
  if (!id) return "";
  await chat.switchTo({ ...how, resume: id }, signal);
  const { conversation } = chat.session;
  await chat.display.replay(conversation.messages());
  return `Resumed ${oneLine(conversation.name ?? conversation.id)}${how?.fork ? ", which is a copy" : ""}.`;
}

function itemOf({ id, title, updatedAt, forkedFrom, workspace, match }: FoundSession, { runtime }: Chat): MenuItem {
  const { cwd, host } = runtime;
  const passage = match && match.text !== title && oneLine(match.text, 60);
  const notes = [formatAge(updatedAt), forkedFrom && "fork", workspace !== cwd && host.paths.show(workspace), passage];
  return { value: id, label: oneLine(title, 50), note: notes.filter(Boolean).join(" · ") };
}

export const name: SlashCommand = {
  name: "name",
  description: "Name this conversation",
  instant: true,
  async run({ session: { conversation } }, input) {
    if (input) await conversation.rename(input.replace(/^"(.*)"$/s, "$1"));
    if (!conversation.name) return "This conversation has no name. Give it one, as in: /name login bug";
    return `This conversation is called ${oneLine(conversation.name)}.`;
  },
};

export const fork: SlashCommand = {
  name: "fork",
  description: "Go on in a copy of this conversation; /fork NAME names it",
  async run(chat, input, signal) {
    const { id, messages } = chat.session.conversation;
    if (messages().length === 0) return "There is nothing to fork yet.";
    const { attachments } = chat.session;
    await chat.switchTo({ resume: id, fork: true, sessionName: input }, signal);
    for (const text of attachments) chat.session.attachments.add(text);
    return `This is a copy, which works on the same files. /resume ${id} goes back to the original.`;
  },
};

export const exit: SlashCommand = {
  name: "exit",
  description: "Leave; jobs go on",
  instant: true,
  run: ({ display }) => void display.exit(),
};
