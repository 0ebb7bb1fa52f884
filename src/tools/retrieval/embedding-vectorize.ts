import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { COLLECTION_SYNONYMS, MODEL } from "./shared.js";

export const embeddingVectorize = (host: Host): Tool =>
  defineTool({
    name: "embedding_vectorize",
    description:
      "Index texts, files or folders, documents too, into a collection for embedding_search. A rerun embeds only what changed.",
    parameters: {
      type: "object",
      properties: {
        texts: { type: "array", items: { type: "string" }, maxItems: 50_000 },
        paths: { type: "array", items: { type: "string" }, description: "Files or folders" },
        glob: { type: "string", description: "Such as *.md" },
        collection: { type: "string" },
        drop: { type: "boolean", description: "Delete the collection first" },
        ...MODEL,
      },
    },
    synonyms: {
      texts: ["text", "input", "inputs", "documents", "content"],
      paths: ["path", "file", "files", "file_path", "folder", "dir", "directory", "source"],
      glob: ["pattern", "file_pattern", "include"],
      collection: COLLECTION_SYNONYMS,
    },
    mend(args) {
      // Models write `docs/*.md` as a path.
      const [, folder, pattern] = /^([^*]*\/)?(.*\*.*)$/.exec(args.paths?.[0] ?? "") ?? [];
      if (!pattern || args.paths?.length !== 1 || args.glob) return args;
      return { ...args, paths: [folder ?? "."], glob: folder ? `./${pattern}` : pattern };
    },
    clearance: "write",
    access: ({ paths }) => ({ reads: paths }),
    annotations: { idempotent: true, unwatched: true },
    lean: true,

    async run({ texts, paths, glob, collection, drop, model, backend }, call) {
      const { vectorize } = await import("../../services/retrieval/vectorize.js");
      return vectorize({ texts, paths, glob, collection, drop, model, backend }, host, call);
    },
  });
