import { formatCost, lines, type Usage } from "../../../core/index.js";
import { ensureModel, nameOf } from "../models.js";
import { bar, dim, formatCount, oneLine } from "../text.js";
import type { Chat, MenuItem, SlashCommand } from "../types.js";

export const compact: SlashCommand = {
  name: "compact",
  description: "Summarise the older messages; /compact TEXT says what to keep",
  async run(chat, input, signal) {
    if (!(await ensureModel(chat, signal))) return undefined;
    let hasSpoken = false;
    for await (const event of chat.session.compact({ signal, focus: input || undefined })) {
      hasSpoken = true;
      await chat.display.show(event);
    }
    return hasSpoken ? undefined : "There is nothing to summarise yet.";
  },
};

export const context: SlashCommand = {
  name: "context",
  description: "Show where the tokens go",
  instant: true,
  async run({ session, display }) {
    const { system, tools, messages, total } = await session.measure(display.ask);
    const window = session.model?.contextTokens ?? total;
    // The provider's own count corrects the total, and messages are where estimates go wrong.
    const parts = { Instructions: system, Tools: tools, Messages: Math.max(messages, total - system - tools) };
    const rows = Object.entries({ ...parts, Free: Math.max(window - total, 0) }).map(
      ([name, tokens]) => `${name.padEnd(13)}${formatCount(tokens).padStart(5)}  ${bar(tokens / window)}`,
    );
    const spent = dim(describeTokens(session.usage));
    return [`About ${formatCount(total)} of ${formatCount(window)} tokens are in use.`, ...rows, spent].join("\n");
  },
};

function describeTokens({ input_tokens, cached_tokens, output_tokens }: Usage): string {
  const [sent, cached, received] = [input_tokens, cached_tokens, output_tokens].map(formatCount);
  return `So far: ${sent} sent (${cached} from the cache), ${received} received.`;
}

export const cost: SlashCommand = {
  name: "cost",
  description: "Show what this conversation has cost",
  instant: true,
  run({ session: { usage, model }, runtime }) {
    if (usage.input_tokens === 0 && !usage.cost_usd) return "Nothing has been spent yet.";
    const name = model ? oneLine(nameOf(model)) : "backend/name";
    const unknown = `The cost is not known. Prices go under [models."${name}"], as input_price and output_price.`;
    const total =
      usage.cost_usd === undefined
        ? unknown
        : `This conversation has cost ${formatCost(usage.cost_usd)}, with its subagents.`;
    const { max_cost } = runtime.host.settings.agent;
    return lines(total, dim(describeTokens(usage)), !!max_cost && dim(`A turn stops at ${formatCost(max_cost)}.`));
  },
};

export const clear: SlashCommand = {
  name: "clear",
  description: "Start a new conversation",
  async run(chat, _input, signal) {
    await chat.switchTo({}, signal);
    return "This is a new conversation. /resume goes back to an earlier one.";
  },
};

const MAX_LISTED = 50;
const DATE = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" } as const;

export const resume: SlashCommand = {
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

async function earlierSessions({ runtime: { host }, session }: Chat): Promise<MenuItem[]> {
  const sessions = await host.store.sessions.list(host.settings.cwd, MAX_LISTED);
  return sessions
    .filter(({ id }) => id !== session.conversation.id)
    .map(({ id, title, updatedAt }) => ({
      value: id,
      label: oneLine(title, 50),
      note: new Date(updatedAt).toLocaleString(undefined, DATE),
    }));
}

export const exit: SlashCommand = {
  name: "exit",
  description: "Leave; jobs go on",
  instant: true,
  run: ({ display }) => void display.exit(),
};
