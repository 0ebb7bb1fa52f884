import type { Feature } from "../feature.js";
import { editFile } from "./edit-file.js";
import { listFiles } from "./list-files.js";
import { md5File } from "./md5-file.js";
import { readFile } from "./read-file.js";
import { searchLocal } from "./search-local.js";
import { tailFile } from "./tail-file.js";
import { writeFile } from "./write-file.js";

export const files: Feature = ({ host }) => ({
  tools: [readFile, listFiles, searchLocal, writeFile, editFile, tailFile, md5File].map((make) => make(host)),
  kinds: async () => [(await import("./file-kind/kind.js")).file, (await import("./search-kind.js")).searchLocal],
});
