import { randomUUID } from "node:crypto";
import { stateTools } from "../../tools/state/index.js";
import { createCallLog } from "../../tools/state/memory/call-log.js";
import { memoryCommand } from "../../tools/state/memory/command.js";
import { markedFacts } from "../../tools/state/memory/markers.js";
import { memoryQuery } from "../../tools/state/memory/memory-query.js";
import { remindOfFacts } from "../../tools/state/memory/reminder.js";
import type { FeatureMaker } from "../types.js";

const MARKER_LESSON = "In a reply to the user, `[MEMORY: key] value` on a line of its own saves a lasting fact.";

/** Memory, the key-value store and the agent's identity. */
export const state: FeatureMaker = ({ host, dispatcher }) => {
  const calls = createCallLog();
  const canSave = (): boolean => host.mode() !== "read-only" && dispatcher.has("memory_save");
  return {
    tools: [...stateTools.map((make) => make(host)), memoryQuery(host, calls)],
    commands: [memoryCommand(host)],
    observe: calls.observe,
    instructions: async () => (canSave() ? MARKER_LESSON : undefined),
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
