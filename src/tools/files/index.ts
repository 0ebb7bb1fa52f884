import { editFile } from "./edit-file.js";
import { listFiles } from "./list-files.js";
import { md5File } from "./md5-file.js";
import { readFile } from "./read-file.js";
import { searchLocal } from "./search-local.js";
import { tailFile } from "./tail-file.js";
import { writeFile } from "./write-file.js";

export const fileTools = [readFile, listFiles, searchLocal, writeFile, editFile, tailFile, md5File];
