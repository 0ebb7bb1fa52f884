import { plural, type UserCommand } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { lineOf, memoryOf } from "./tools.js";

const OVERVIEW_FACTS = 10;
const USAGE = "/memory list shows every fact, and /memory search TEXT those that hold the text.";

export const memoryCommand = (host: Host): UserCommand => ({
  name: "memory",
  description: "Show this project's saved facts: /memory, /memory list, /memory search TEXT",
  run: async (input) => ({ text: host.secrets.redact((await linesFor(host, input)).join("\n")) }),
});

async function linesFor(host: Host, input: string): Promise<string[]> {
  const [, word = "", text = ""] = /^(\S*)\s*(.*)$/s.exec(input.trim()) ?? [];
  const action = word.toLowerCase();
  const memory = memoryOf(host);
  const { count } = await memory.tally();
  const heading = `${plural(count, "fact")} for ${host.project()}.`;

  if (action === "list") return [heading, ...(await memory.list(count)).map(lineOf)];
  if (action === "search" && text) {
    const hits = await memory.search(text, count);
    return hits.length > 0 ? hits.map(lineOf) : ["No fact matches."];
  }
  return action ? [USAGE] : [heading, ...(await memory.list(OVERVIEW_FACTS)).map(lineOf), USAGE];
}
