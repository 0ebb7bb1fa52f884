import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { contextOf } from "../../services/code/service.js";
import { PATHS, write, writer } from "./shared.js";

export const lspFormat = (host: Host): Tool =>
  defineTool({
    name: "lsp_format",
    description: "Format a source file with its language server.",
    parameters: {
      type: "object",
      properties: {
        file: { type: "string" },
        tab_size: { type: "integer", minimum: 1, maximum: 16 },
        insert_spaces: { type: "boolean" },
      },
      required: ["file"],
    },
    synonyms: { file: PATHS },
    ...writer(host),
    access: ({ file }) => ({ writes: [file] }),

    async run({ file, tab_size: tabSize = 4, insert_spaces: insertSpaces = true }, call) {
      const { formatFile } = await import("../../services/code/refactor.js");
      return write(await formatFile(file, { tabSize, insertSpaces }, await contextOf(host, call)), host, call);
    },
  });
