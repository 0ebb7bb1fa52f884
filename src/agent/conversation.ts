import { type Message, summarise, type ToolCall, type ToolMessage, type Trace, type TurnEnd } from "../core/index.js";
import type { Secrets } from "../host/secrets/secrets.js";
import type { Parent, Sessions } from "../host/store/sessions.js";
import type { Records } from "../host/store/store.js";

/** A history that is saved as it grows. */
export interface Conversation {
  readonly id: string;
  /** Its name, or else the start of its first prompt. Empty until it has either. */
  readonly title: string;
  readonly name?: string;
  /** How far the model's last count of tokens was above our estimate. A lower count is not believed: caches shrink it. */
  unseenTokens: number;
  /** Always valid to send. */
  messages(): Message[];
  add(message: Message, trace?: Trace): Promise<void>;
  replace(messages: Message[]): Promise<void>;
  /** An empty name takes the name away. */
  rename(name: string): Promise<void>;
  endTurn(end: TurnEnd): Promise<void>;
  record<Value>(key: (typeof RECORD_KEYS)[number]): SessionRecord<Value>;
}

const TITLE_LENGTH = 80;
const RECORD_KEYS = ["preamble", "usage", "planning"] as const;

/** A value that a session keeps beside its history, and has again when it is resumed. */
export interface SessionRecord<Value> {
  value?: Value;
  save(): Promise<void>;
}

export interface Storage {
  sessions: Sessions;
  /** Absent for a session that is never resumed. */
  records?: Records<unknown>;
  secrets: Secrets;
  workspace: string;
  parent?: Parent;
}

/** With no storage it lives in memory only. */
export async function openConversation(id: string, storage?: Storage): Promise<Conversation> {
  let messages = (await storage?.sessions.load(id)) ?? [];
  let isListed = messages.length > 0;
  const stored = isListed ? await Promise.all(RECORD_KEYS.map((key) => storage?.records?.get(id, key))) : [];
  const saved = isListed ? (await storage?.sessions.find(id))?.find((each) => each.id === id) : undefined;
  let [name, title] = [saved?.name, saved?.title ?? ""];
  // Only the messages from the last reply or prompt on can still need repair, so a long history is not gone through again.
  let settled: Message[] = [];
  let settledCount = 0;

  function repaired(): Message[] {
    const openFrom = Math.max(
      messages.findLastIndex(({ role }) => role !== "tool"),
      0,
    );
    for (const message of repairHistory(messages.slice(settledCount, openFrom))) settled.push(message);
    settledCount = openFrom;
    return settled.concat(repairHistory(messages.slice(openFrom)));
  }

  return {
    id,
    get title() {
      return name || title;
    },
    get name() {
      return name;
    },
    unseenTokens: 0,
    messages: repaired,
    async add(message, trace) {
      messages.push(message);
      if (!storage) return;
      const { sessions, secrets, workspace, parent } = storage;
      if (isListed) return sessions.append(id, redacted(message, secrets), secrets.redactDeep(trace));
      // Reminders come before the first prompt, which gives the session its title.
      if (message.role === "user" && message.injected) return;
      title = summarise(secrets.redact(message.text), TITLE_LENGTH);
      await sessions.create({ id, workspace, parent, title, name });
      await sessions.replace(
        id,
        messages.map((each) => redacted(each, secrets)),
        secrets.redactDeep(trace),
      );
      isListed = true;
    },
    async replace(fresh) {
      [messages, settled, settledCount] = [[...fresh], [], 0];
      await storage?.sessions.replace(
        id,
        fresh.map((each) => redacted(each, storage.secrets)),
      );
    },
    async rename(wanted) {
      name = summarise(storage?.secrets.redact(wanted) ?? wanted, TITLE_LENGTH);
      await storage?.sessions.rename(id, name);
      title = (await storage?.sessions.find(id))?.find((each) => each.id === id)?.title ?? "";
    },
    async endTurn({ stop_reason, usage, error }) {
      const cause = error && storage && summarise(storage.secrets.redact(error), 1000);
      await storage?.sessions.endTurn(id, { stop_reason, usage, error: cause, at: Date.now() });
    },
    record<Value>(key: (typeof RECORD_KEYS)[number]) {
      const record: SessionRecord<Value> = {
        value: stored[RECORD_KEYS.indexOf(key)] as Value | undefined,
        save: async () => storage?.records?.set(id, key, storage.secrets.redactDeep(record.value)),
      };
      return record;
    },
  };
}

/** The model keeps what the user typed; the disk does not. Results were redacted on their way here. */
function redacted(message: Message, secrets: Secrets): Message {
  if (message.role === "tool") return message;
  return message.role === "user" ? { ...message, text: secrets.redact(message.text) } : secrets.redactDeep(message);
}

function failedResult({ id, name }: Pick<ToolCall, "id" | "name">, text: string): ToolMessage {
  return { role: "tool", callId: id, name, ok: false, text };
}

const INTERRUPTED = "Interrupted: Handloom stopped during this call, which may or may not have taken effect.";

/** Gives every call exactly one result, right after it, and drops results that have no call. Providers refuse anything else. */
export function repairHistory(messages: readonly Message[]): Message[] {
  const repaired: Message[] = [];
  let unanswered: ToolCall[] = [];
  for (const message of messages) {
    if (message.role === "tool") {
      if (unanswered.some(({ id }) => id === message.callId)) repaired.push(message);
      unanswered = unanswered.filter(({ id }) => id !== message.callId);
    } else {
      repaired.push(...unanswered.map((call) => failedResult(call, INTERRUPTED)), message);
      unanswered = message.role === "assistant" ? message.calls : [];
    }
  }
  return [...repaired, ...unanswered.map((call) => failedResult(call, INTERRUPTED))];
}
