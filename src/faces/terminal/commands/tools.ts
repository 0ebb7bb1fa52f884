import { TOOL_SETS } from "../../../core/permission.js";
import { plural } from "../../../core/text.js";
import { dim } from "../style.js";
import { clean } from "../text.js";
import type { Command } from "../types.js";
import { optionOf } from "./option.js";

const PINNED = "A flag or the environment chose the set, and will choose it again at the next start.";

export const tools: Command = {
  name: "tools",
  description: "Show the tools, or choose auto, lean or full",
  options: TOOL_SETS,
  async run({ runtime, session, display }, input) {
    const { host, registry } = runtime;
    if (input) {
      runtime.toolSet = optionOf(input, TOOL_SETS);
      await host.store.records("preference").set("user", "tools", runtime.toolSet);
    }
    const turn = runtime.beginTurn({ session: session.conversation.id, title: "tools", ask: display.ask });
    const shown = await registry.advertised(turn);
    const names = clean(shown.map(({ name, label = name }) => label).join(", "));
    const counts = `${plural(registry.list().length, "tool")}, of which the model is shown ${shown.length}`;
    const lines = [`The set is ${runtime.toolSet}: ${counts}.`, dim(names)];
    return [...lines, ...(input && host.settings.toolsPinned ? [PINNED] : [])].join("\n");
  },
};
