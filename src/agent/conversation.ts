import type { Message } from "../core/message.js";
import { summarise } from "../core/text.js";
import type { Secrets } from "../host/secrets/secrets.js";
import type { Sessions } from "../host/store/sessions.js";
import { repairHistory } from "./history.js";

/** A history that is saved as it grows. */
export interface Conversation {
  readonly id: string;
  /** Always valid to send. */
  messages(): Message[];
  add(message: Message): Promise<void>;
  replace(messages: Message[]): Promise<void>;
}

export interface Storage {
  sessions: Sessions;
  secrets: Secrets;
  workspace: string;
}

/** With no storage it lives in memory only, as a subagent's does. */
export async function openConversation(id: string, storage?: Storage): Promise<Conversation> {
  let messages = (await storage?.sessions.load(id)) ?? [];
  let isListed = messages.length > 0;

  return {
    id,
    messages: () => repairHistory(messages),
    async add(message) {
      messages.push(message);
      if (!storage) return;
      const { sessions, secrets, workspace } = storage;
      if (isListed) return sessions.append(id, redacted(message, secrets));
      // Reminders come before the first prompt, which gives the session its title.
      if (message.role === "user" && message.injected) return;
      await sessions.create({ id, workspace, title: summarise(secrets.redact(message.text), 80) });
      await sessions.replace(
        id,
        messages.map((each) => redacted(each, secrets)),
      );
      isListed = true;
    },
    async replace(fresh) {
      messages = [...fresh];
      await storage?.sessions.replace(
        id,
        fresh.map((each) => redacted(each, storage.secrets)),
      );
    },
  };
}

/** The model keeps what the user typed; the disk does not. Results were redacted on their way here. */
function redacted(message: Message, secrets: Secrets): Message {
  if (message.role === "tool") return message;
  return message.role === "user" ? { ...message, text: secrets.redact(message.text) } : secrets.redactDeep(message);
}
