import { formatCost, lines, type Usage } from "../../../core/index.js";
import { ensureModel, nameOf } from "../models.js";
import { bar, dim, formatCount, oneLine } from "../text.js";
import type { SlashCommand } from "../types.js";

export const compact: SlashCommand = {
  name: "compact",
  description: "Summarise older messages; /compact TEXT says what to keep",
  async run(chat, input, signal) {
    if (!(await ensureModel(chat, signal))) return undefined;
    let hasSpoken = false;
    for await (const event of chat.session.compact({ signal, ask: chat.display.ask, focus: input || undefined })) {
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
