import { splitWords, UsageError, type UserCommand } from "../../core/index.js";
import type { McpPrompt } from "./listing.js";
import type { McpServer } from "./server.js";

/** Each of a server's prompts as `/server:prompt`. */
export function promptCommands(server: McpServer): UserCommand[] {
  return server.prompts.map((prompt) => {
    const name = `${server.name}:${prompt.name}`.replace(/[^\p{L}\d_:-]/gu, "-");
    const hint = prompt.arguments.map((each) => (each.required ? each.name : `[${each.name}]`)).join(" ");
    return {
      name,
      hint,
      description: prompt.description,
      run: async (input) => ({
        prompt: await server.prompt(prompt.name, argumentsOf(prompt, input, `/${name} ${hint}`)),
      }),
    };
  });
}

/** Words go to the arguments in order, or by `name=value`. The last argument takes the rest. */
function argumentsOf(prompt: McpPrompt, input: string, usage: string): Record<string, string> {
  const names = prompt.arguments.map(({ name }) => name);
  const given = new Map<string, string>();
  const loose = splitWords(input).filter((word) => {
    const name = names.find((each) => word.startsWith(`${each}=`));
    return !name || !given.set(name, word.slice(name.length + 1));
  });
  const open = names.filter((name) => !given.has(name));
  for (const name of open)
    if (loose.length > 0) given.set(name, loose.splice(0, name === open.at(-1) ? Infinity : 1).join(" "));
  if (loose.length > 0 || prompt.arguments.some(({ name, required }) => required && !given.has(name)))
    throw new UsageError(`Write it as: ${usage.trim()}`);
  return Object.fromEntries(given);
}
