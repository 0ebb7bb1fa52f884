import { plural } from "../../../core/text.js";
import { defineTool, type Tool } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";
import { firstThatFit } from "../limits.js";
import { memoryOf } from "./shared.js";

const MAX_KEYS = 100;

export const memoryList = (host: Host): Tool =>
  defineTool({
    name: "memory_list",
    description: "List the keys in this project's memory, newest first.",
    parameters: { type: "object", properties: { offset: { type: "integer", minimum: 0 } } },
    clearance: "read",

    async run({ offset = 0 }, { pageBytes }) {
      const memory = memoryOf(host);
      const { count } = await memory.tally();
      if (offset >= count) return `The memory holds ${plural(count, "fact")}.`;
      const keys = (await memory.list(MAX_KEYS, offset)).map(({ key }) => key);
      const lines = firstThatFit(keys, pageBytes, String);
      const next = offset + lines.length;
      if (next < count) lines.push(`[${count - next} more. Go on with offset ${next}.]`);
      return { text: lines.join("\n"), paged: true };
    },
  });
