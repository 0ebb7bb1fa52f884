// A tool, with a line of instructions: looks up a ticket in the project's tickets.json.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { defineTool, type Extension } from "handloom";

const tickets: Extension = ({ cwd }) => ({
  instructions: "When the user names a ticket such as T-12, call ticket first.",
  tools: [
    defineTool({
      name: "ticket",
      description: "Get a ticket's text by its id.",
      parameters: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
      clearance: "read",
      access: () => ({ reads: ["tickets.json"] }),
      async run({ id }) {
        const all: Record<string, string> = JSON.parse(await readFile(join(cwd, "tickets.json"), "utf8"));
        if (Object.hasOwn(all, id)) return `${id}: ${all[id]}`;
        throw new Error(`There is no ticket ${id}. There are: ${Object.keys(all).join(", ")}.`);
      },
    }),
  ],
});

export default tickets;
