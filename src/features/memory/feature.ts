import { randomUUID } from "node:crypto";
import { changesNothing } from "../../core/index.js";
import type { Fact } from "../../host/store/memory.js";
import type { Feature } from "../feature.js";
import { createCallLog } from "./call-log.js";
import { memoryCommand } from "./command.js";
import { memoryQuery } from "./memory-query.js";
import { remindOfFacts } from "./reminder.js";
import { factTools } from "./tools.js";

const MARKER_LESSON = "In a reply to the user, `[MEMORY: key] value` on a line of its own saves a lasting fact.";

/** Four spaces or a tab would make the line a block of code. */
const MARKER = /^ {0,3}\[MEMORY:([^\]]+)\](.+)$/i;
const FENCE = /^(\s*(?:(?:[-*+]|\d+[.)])\s+)?)(`{3,}(?!.*`)|~{3,})/;

export const memory: Feature = ({ host, dispatcher }) => {
  const calls = createCallLog();
  const canSave = (): boolean => !changesNothing(host.mode()) && dispatcher.has("memory_save");
  return {
    tools: [...factTools(host), memoryQuery(host, calls)],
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
