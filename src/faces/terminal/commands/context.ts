import { dim } from "../style.js";
import { bar, formatCount } from "../text.js";
import type { Command } from "../types.js";

export const context: Command = {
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
    const { input_tokens, cached_tokens, output_tokens } = session.usage;
    const [sent, cached, received] = [input_tokens, cached_tokens, output_tokens].map(formatCount);
    const spent = dim(`So far: ${sent} sent (${cached} from the cache), ${received} received.`);
    return [`About ${formatCount(total)} of ${formatCount(window)} tokens are in use.`, ...rows, spent].join("\n");
  },
};
