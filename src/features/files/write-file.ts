import { defineTool, formatBytes, objectOf, PATH_SYNONYMS, type Tool, ToolError } from "../../core/index.js";
import type { Edit } from "../../host/files/edit.js";
import { containerOf } from "../../host/files/signatures.js";
import type { Host } from "../../host/host.js";

export const writeFile = ({ files }: Host): Tool =>
  defineTool({
    name: "write_file",
    description: "Create a file, or replace one you have read. Parent folders are made.",
    parameters: objectOf(["file_path", "content"], {
      file_path: { type: "string", minLength: 1 },
      content: { type: "string" },
      append: { type: "boolean" },
    }),
    aliases: ["write", "create", "create_file", "new_file", "save", "save_file", "put", "tee", "file_write"],
    variants: { touch: (args) => ({ ...args, content: args.content ?? "", append: !args.content }) },
    synonyms: { file_path: PATH_SYNONYMS, content: ["text", "data", "contents", "body", "file_text"] },
    reshape({ mode, ...args }) {
      if (/^a(ppend)?$/i.test(String(mode))) return { append: true, ...args };
      return /^(w|write|overwrite)$/i.test(String(mode)) ? args : { mode, ...args };
    },
    clearance: "write",
    governs: "write",
    access: ({ file_path }) => ({ writes: [file_path] }),
    preview: async (args) => files.preview([editFor(args)]),
    annotations: { unwatched: true },
    advertised: true,
    lean: true,

    async run(args, call) {
      const diffs = await files.write([editFor(args)], call);
      const size = formatBytes(Buffer.byteLength(args.content));
      return { text: `${args.append ? "Appended" : "Wrote"} ${size} to ${args.file_path}.`, details: { diffs } };
    },
  });

function editFor({ file_path, content, append }: { file_path: string; content: string; append?: boolean }): Edit {
  if (file_path.endsWith("/"))
    throw new ToolError(`${file_path} names a folder. Give a file's path: its folders are made with it.`);
  function change(old = ""): string {
    // Appending needs no read, so nothing else would stop it.
    if (append && content && old.includes("\0") && containerOf(Buffer.from(old.slice(0, 64), "latin1")))
      throw new ToolError(`${file_path} is a document or an archive, which text would ruin. Write to another file.`);
    return append ? old + content : content;
  }
  return { path: file_path, blind: append, span: append ? "end" : "whole", change };
}
