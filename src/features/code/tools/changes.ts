import {
  type Call,
  defineTool,
  lines,
  objectOf,
  plural,
  type Tool,
  ToolError,
  type ToolOutput,
} from "../../../core/index.js";
import type { Edit } from "../../../host/files/edit.js";
import type { Host } from "../../../host/host.js";
import type { OfferedAction } from "../refactor.js";
import type { CodeService } from "../types.js";
import { PATHS } from "./navigation.js";
import { list } from "./wording.js";

const MAX_ACTIONS = 20;

export function changeTools(service: CodeService): Tool[] {
  return [lspRename, lspActions, lspFormat].map((make) => make(service));
}

/** What the three tools have in common. */
function writer({ settings }: Host): Pick<Tool, "clearance" | "annotations" | "available" | "needs" | "advertised"> {
  const available = settings.lsp.enable && settings.lsp.write_through;
  return {
    clearance: "write",
    annotations: { unwatched: true },
    available,
    needs: "[lsp] enable and write_through",
    advertised: true,
  };
}

const lspRename = ({ host, contextFor }: CodeService): Tool =>
  defineTool({
    name: "lsp_rename",
    description: "Rename a symbol everywhere (symbol, new_name), or move a file and mend its imports (from, to).",
    parameters: objectOf([], {
      symbol: { type: "string" },
      new_name: { type: "string" },
      file: { type: "string", description: "With line, tells namesakes apart" },
      line: { type: "integer", minimum: 1 },
      from: { type: "string" },
      to: { type: "string" },
    }),
    synonyms: { symbol: ["old_name", "name"], file: PATHS },
    // The other arguments say which kind it is.
    unlisted: ["kind"],
    ...writer(host),
    access: ({ file, from, to }) => ({ writes: [file, from, to].flatMap((path) => path || []) }),

    async run({ symbol, new_name, file, line, from, to }, call) {
      const { renameSymbol, moveFile } = await import("../refactor.js");
      const context = await contextFor(call);
      const start = Date.now();
      async function withDoubt({ text, details }: ToolOutput): Promise<ToolOutput> {
        const doubt = await context.servers.doubt(start);
        return { text: lines(text, doubt && `[${doubt} Search for the old name.]`), details };
      }
      if (symbol && new_name) {
        const edits = await renameSymbol({ symbol, path: file || ".", line }, new_name, context);
        return withDoubt(await write(edits, host, call));
      }
      if (!from || !to) throw new ToolError("Give symbol and new_name; or from and to, to move a file.");

      const { edits, followsImports } = await moveFile(from, to, context);
      const diffs = await host.files.write(edits, call);
      const mended = edits.flatMap(({ path, moveTo }) => (moveTo ? [] : host.paths.show(path)));
      const ripples = followsImports
        ? `Imports were mended in ${mended.join(", ") || "no other file"}.`
        : "Its language server cannot mend imports, so search for the old name.";
      return withDoubt({ text: `Moved ${from} to ${to}. ${ripples}`, details: { diffs } });
    },
  });

const lspActions = ({ host, contextFor }: CodeService): Tool =>
  defineTool({
    name: "lsp_actions",
    description: "List the quick fixes and refactorings for a line, or run the one that pick names.",
    parameters: objectOf(["file", "line"], {
      file: { type: "string" },
      line: { type: "integer", minimum: 1 },
      symbol: { type: "string", description: "A part of the line" },
      mode: { enum: ["list", "run"] },
      pick: { type: "string", description: "A number or a title from the list" },
    }),
    synonyms: { file: PATHS, pick: ["title", "index"] },
    ...writer(host),
    clearanceFor: (args) => (runs(args) ? "write" : "read"),
    access: (args) => (runs(args) ? { writes: [args.file] } : { reads: [args.file] }),

    async run(args, call) {
      const { actionsAt } = await import("../refactor.js");
      const actions = await actionsAt(args, await contextFor(call));
      const items = actions.map(({ title }, index) => `${index + 1}. ${title}`);
      const menu = list({ items }, String, "There are no actions here.", MAX_ACTIONS);
      if (!runs(args)) return menu;
      const action = choose(actions, (args.pick ?? "").trim().toLowerCase());
      if (!action) throw new ToolError(`Give the number or the title of one action as pick.\n${menu}`);
      return write(await action.edits(), host, call);
    },
  });

function runs({ mode, pick }: { mode?: string; pick?: string }): boolean {
  return mode ? mode === "run" : !!pick;
}

/** By its number, its title, or a part that only one title has. */
function choose(actions: OfferedAction[], pick: string): OfferedAction | undefined {
  if (/^\d+$/.test(pick)) return actions[Number(pick) - 1];
  const similar = actions.filter(({ title }) => title.toLowerCase().includes(pick));
  return similar.length === 1 ? similar[0] : similar.find(({ title }) => title.toLowerCase() === pick);
}

const lspFormat = ({ host, contextFor }: CodeService): Tool =>
  defineTool({
    name: "lsp_format",
    description: "Format a source file with its language server.",
    parameters: objectOf(["file"], {
      file: { type: "string" },
      tab_size: { type: "integer", minimum: 1, maximum: 16 },
      insert_spaces: { type: "boolean" },
    }),
    synonyms: { file: PATHS },
    ...writer(host),
    access: ({ file }) => ({ writes: [file] }),

    async run({ file, tab_size: tabSize = 4, insert_spaces: insertSpaces = true }, call) {
      const { formatFile } = await import("../refactor.js");
      return write(await formatFile(file, { tabSize, insertSpaces }, await contextFor(call)), host, call);
    },
  });

/** Takes a server's edits down the ordinary write path. */
async function write(edits: Edit[], { files }: Host, call: Call): Promise<ToolOutput> {
  const diffs = await files.write(edits, call);
  const changed = diffs.filter(({ added, removed }) => added + removed > 0);
  if (changed.length === 0) return { text: "The language server changed nothing." };
  const shown = changed.map(({ path, diff }) => `${path}\n${diff}`);
  return { text: [`Changed ${plural(changed.length, "file")}.`, ...shown].join("\n"), details: { diffs } };
}
