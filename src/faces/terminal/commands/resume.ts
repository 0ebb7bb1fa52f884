import { oneLine } from "../text.js";
import type { Chat, Choice, Command } from "../types.js";

const MAX_LISTED = 50;
const DATE = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" } as const;

export const resume: Command = {
  name: "resume",
  description: "Go back to an earlier conversation",
  async run(chat, input, signal) {
    const choices = input ? [] : await earlierSessions(chat);
    if (!input && choices.length === 0) return "There is no earlier conversation in this folder.";
    const id = input || (await chat.display.pick("Choose a conversation.", choices, signal));
    if (!id) return undefined;
    await chat.switchTo({ resume: id }, signal);
    await chat.display.replay(chat.session.conversation.messages());
    return `Resumed ${chat.session.conversation.id}.`;
  },
};

async function earlierSessions({ runtime: { host }, session }: Chat): Promise<Choice[]> {
  const sessions = await host.store.sessions.list(host.settings.cwd, MAX_LISTED);
  return sessions
    .filter(({ id }) => id !== session.conversation.id)
    .map(({ id, title, updatedAt }) => ({
      value: id,
      label: oneLine(title, 50),
      note: new Date(updatedAt).toLocaleString(undefined, DATE),
    }));
}
