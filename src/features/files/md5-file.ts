import { createHash } from "node:crypto";
import { defineTool, objectOf, PATH_SYNONYMS, type Tool } from "../../core/index.js";
import { blocksOf } from "../../host/files/lines.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";

export const md5File = ({ files }: Host): Tool =>
  defineTool({
    name: "md5_file",
    description: "Compute a file's MD5 hash (checksum), to check whether its content changed.",
    parameters: objectOf(["file_path"], { file_path: { type: "string", minLength: 1 } }),
    aliases: ["md5", "md5sum"],
    synonyms: { file_path: PATH_SYNONYMS },
    clearance: "read",
    access: ({ file_path }) => reading(file_path),

    async run({ file_path }, call) {
      const hash = createHash("md5");
      for await (const block of blocksOf(await files.peek(file_path, call))) {
        call.signal.throwIfAborted();
        hash.update(block);
      }
      return `${hash.digest("hex")}  ${file_path}`;
    },
  });
