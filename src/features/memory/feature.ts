import { randomUUID } from "node:crypto";
import { plural, type UserCommand } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Fact } from "../../host/store/memory.js";
import type { Feature } from "../feature.js";
import { createCallLog, memoryQuery } from "./memory-query.js";
import { remindOfFacts } from "./reminder.js";
import { lineOf, memoryDelete, memoryList, memoryOf, memorySave, memorySearch } from "./tools.js";

const MARKER_LESSON = "In a reply to the user, `[MEMORY: key] value` on a line of its own saves a lasting fact.";

export const memory: Feature = ({ host, dispatcher }) => {
  const calls = createCallLog();
  const canSave = (): boolean => host.mode() !== "read-only" && dispatcher.has("memory_save");
  return {
    tools: [
      ...[memorySave, memorySearch, memoryDelete, memoryList].map((make) => make(host)),
      memoryQuery(host, calls),
    ],
    commands: [memoryCommand(host)],
    onEvent: calls.observe,
    instructions: ({ isSubagent }) => (canSave() && !isSubagent ? MARKER_LESSON : undefined),
    remind: (turn, moment) => remindOfFacts(host, turn, moment),
    async afterReply(text, turn) {
      const facts = markedFacts(text);
      if (facts.length === 0 || !canSave()) return;
      // As calls, so that rules, questions and hooks hold for a marker too.
      for (const fact of facts) {
        await dispatcher.call({ id: randomUUID(), name: "memory_save", arguments: fact }, turn);
      }
    },
  };
};

const OVERVIEW_FACTS = 10;
const USAGE = "/memory list shows every fact, and /memory search TEXT those that hold the text.";

const memoryCommand = (host: Host): UserCommand => ({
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

/** Four spaces or a tab would make the line a block of code. */
const MARKER = /^ {0,3}\[MEMORY:([^\]]+)\](.+)$/i;
const FENCE = /^(\s*(?:(?:[-*+]|\d+[.)])\s+)?)(`{3,}(?!.*`)|~{3,})/;

/** The `[MEMORY: key] value` lines of a reply. Those in code fences are quotations, and do not count. */
export function markedFacts(reply: string): Pick<Fact, "key" | "value">[] {
  const facts = new Map<string, string>();
  let closingFence: RegExp | undefined;
  for (const line of reply.split("\n").map((each) => each.trimEnd())) {
    const [, indent = "", fence] = FENCE.exec(line) ?? [];
    const [, key, value] = MARKER.exec(line) ?? [];
    if (closingFence) closingFence = closingFence.test(line) ? undefined : closingFence;
    else if (fence) closingFence = new RegExp(`^\\s{0,${indent.length + 3}}${fence}+$`);
    else if (key && value) facts.set(key.trim(), value.trim());
  }
  return [...facts].map(([key, value]) => ({ key, value }));
}
