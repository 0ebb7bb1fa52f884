import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { contextOf } from "../../services/code/service.js";
import { PATHS, write, writer } from "./shared.js";

export const lspRename = (host: Host): Tool =>
  defineTool({
    name: "lsp_rename",
    description: "Rename a symbol everywhere (symbol, new_name), or move a file and mend its imports (from, to).",
    parameters: {
      type: "object",
      properties: {
        symbol: { type: "string" },
        new_name: { type: "string" },
        file: { type: "string", description: "With line, tells namesakes apart" },
        line: { type: "integer", minimum: 1 },
        from: { type: "string" },
        to: { type: "string" },
      },
    },
    synonyms: { symbol: ["old_name", "name"], file: PATHS },
    ...writer(host),
    access: ({ file, from, to }) => ({ writes: [file, from, to].flatMap((path) => path || []) }),

    async run({ symbol, new_name, file, line, from, to }, call) {
      const { renameSymbol, moveFile } = await import("../../services/code/refactor.js");
      const context = await contextOf(host, call);
      if (symbol && new_name)
        return write(await renameSymbol({ symbol, path: file || ".", line }, new_name, context), host, call);
      if (!from || !to) throw new ToolError("Give symbol and new_name; or from and to, to move a file.");

      const { edits, followsImports } = await moveFile(from, to, context);
      const diffs = await host.files.write(edits, call);
      const mended = edits.flatMap(({ path, moveTo }) => (moveTo ? [] : host.paths.show(path)));
      const ripples = followsImports
        ? `Imports were mended in ${mended.join(", ") || "no other file"}.`
        : "Its language server cannot mend imports, so search for the old name.";
      return { text: `Moved ${from} to ${to}. ${ripples}`, details: { diffs } };
    },
  });
