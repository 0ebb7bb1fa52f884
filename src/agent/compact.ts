import type { Message, Model, Turn, Usage, UserMessage } from "../core/index.js";
import { headOf, ModelError, tailOf } from "../core/index.js";
import { tokensOf } from "./context.js";

const KEPT_SHARE = 0.25;
const MAX_KEPT_TOKENS = 20_000;
const MAX_ENTRY_BYTES = 4000;
const SUMMARY_TOKENS = 2000;

const INSTRUCTIONS = `Summarise this transcript of an agent's work, so that the agent can go on without it.
Keep the user's goals and constraints, decisions, what was done and found, exact paths and errors, and what is left to do.
Write only the summary.`;

type Summariser = Pick<Model, "contextTokens" | "send">;

export interface Compacted {
  messages: Message[];
  usage: Usage;
}

/** Replaces the older exchanges with a summary. Undefined when there is nothing to give up. */
export async function compact(messages: Message[], model: Summariser, turn: Turn): Promise<Compacted | undefined> {
  const budget = Math.min(model.contextTokens * KEPT_SHARE, MAX_KEPT_TOKENS, tokensOf(messages) / 2);
  const cut = cutPoint(messages, budget);
  const [older, recent] = [messages.slice(0, cut), messages.slice(cut)];
  if (!older.some(({ role }) => role === "assistant")) return undefined;

  const { text, usage } = await summarise(older, model, turn);
  const summary: UserMessage = {
    role: "user",
    injected: true,
    text: `<summary of the earlier conversation>\n${text}\n</summary>`,
  };
  // The request in hand is never left to a summary.
  const prompt = messages.findLast(isPrompt);
  return { messages: [summary, ...(prompt && older.includes(prompt) ? [prompt] : []), ...recent], usage };
}

function isPrompt(message: Message): boolean {
  return message.role === "user" && !message.injected;
}

/** The earliest place between two whole exchanges from which the rest fits the budget. */
function cutPoint(messages: Message[], budget: number): number {
  let cut = messages.length;
  let tokens = 0;
  for (const [index, message] of [...messages.entries()].reverse()) {
    tokens += tokensOf([message]);
    if (tokens > budget) break;
    if (message.role !== "tool") cut = index;
  }
  return cut;
}

/** The transcript goes as plain text, so that the request is valid wherever it is cut to fit. */
async function summarise(messages: Message[], model: Summariser, turn: Turn): Promise<{ text: string; usage: Usage }> {
  const transcript = messages.map(entryFor).join("\n\n");
  const maxOutputTokens = Math.floor(Math.min(SUMMARY_TOKENS, model.contextTokens / 8));
  let bytes = Math.min(model.contextTokens * 2, Buffer.byteLength(transcript));
  for (let attempt = 1; ; attempt++) {
    const request = { system: INSTRUCTIONS, tools: [], thinking: "off" as const, maxOutputTokens };
    try {
      const emit: Turn["emit"] = (event) => event.type === "notice" && turn.emit(event);
      const { text, usage } = await model.send(
        { ...request, messages: [{ role: "user", text: fit(transcript, bytes) }] },
        { signal: turn.signal, emit },
      );
      return { text: text.trim() || fit(transcript, maxOutputTokens * 2), usage };
    } catch (error) {
      if (!(error instanceof ModelError && error.fault === "overflow") || attempt === 4) throw error;
      bytes = Math.floor(bytes / 2);
    }
  }
}

function entryFor(message: Message): string {
  if (message.role === "user") return `User: ${message.text}`;
  if (message.role === "tool") return `Result of ${message.name}: ${fit(message.text, MAX_ENTRY_BYTES)}`;
  const calls = message.calls.map(
    (call) => `\nCalled ${call.name} ${fit(JSON.stringify(call.arguments), MAX_ENTRY_BYTES)}`,
  );
  return `Agent: ${message.text}${calls.join("")}`;
}

function fit(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const head = Math.floor(bytes / 3);
  return `${headOf(text, head)}\n[…]\n${tailOf(text, bytes - head)}`;
}
